//! What well-known packages and classes offer to a wildcard import. Their source is not there to ask.

const PACKAGES: &[(&str, &str)] = &[
    (
        "java.lang",
        "AbstractMethodError Appendable ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException \
         AssertionError AutoCloseable Boolean Byte CharSequence Character Class ClassCastException ClassLoader \
         ClassNotFoundException CloneNotSupportedException Cloneable Comparable Deprecated Double Enum Error \
         Exception ExceptionInInitializerError Float FunctionalInterface IllegalAccessException \
         IllegalArgumentException IllegalMonitorStateException IllegalStateException IndexOutOfBoundsException \
         InstantiationException Integer InternalError InterruptedException Iterable LinkageError Long Math \
         NegativeArraySizeException NoClassDefFoundError NoSuchFieldException NoSuchMethodError \
         NoSuchMethodException NullPointerException Number NumberFormatException Object OutOfMemoryError Override \
         Package Process ProcessBuilder Readable Record ReflectiveOperationException Runnable Runtime \
         RuntimeException SafeVarargs SecurityException Short StackOverflowError StackTraceElement StackWalker \
         StrictMath String StringBuffer StringBuilder StringIndexOutOfBoundsException SuppressWarnings System \
         Thread ThreadGroup ThreadLocal Throwable UnsupportedOperationException Void",
    ),
    ("java.lang.annotation", "Annotation Documented ElementType Inherited Repeatable Retention RetentionPolicy Target"),
    (
        "java.util",
        "ArrayDeque ArrayList Arrays Base64 BitSet Calendar Collection Collections Comparator \
         ConcurrentModificationException Currency Date Deque EnumMap EnumSet HashMap HashSet Iterator LinkedHashMap \
         LinkedHashSet LinkedList List Locale Map NoSuchElementException Objects Optional OptionalInt PriorityQueue \
         Properties Queue Random Scanner Set SortedMap SortedSet Stack TimeZone TreeMap TreeSet UUID Vector",
    ),
    ("java.util.function", "BiConsumer BiFunction BiPredicate Consumer Function Predicate Supplier UnaryOperator"),
    ("java.util.stream", "Collectors DoubleStream IntStream LongStream Stream"),
    ("java.util.regex", "Matcher Pattern"),
    ("java.util.concurrent", "Callable CompletableFuture ConcurrentHashMap ExecutionException Future TimeUnit"),
    (
        "java.io",
        "ByteArrayInputStream ByteArrayOutputStream File IOException InputStream OutputStream PrintStream \
         PrintWriter Reader Serializable StringReader StringWriter UncheckedIOException Writer",
    ),
    ("java.nio.file", "Files Path Paths"),
    ("java.math", "BigDecimal BigInteger MathContext RoundingMode"),
    (
        "java.time",
        "Clock DayOfWeek Duration Instant LocalDate LocalDateTime LocalTime Month OffsetDateTime Period Year \
         YearMonth ZoneId ZoneOffset ZonedDateTime",
    ),
    ("junit.framework", "Assert TestCase TestSuite"),
    ("org.junit", "After AfterClass Assert Assume Before BeforeClass ClassRule FixMethodOrder Ignore Rule Test"),
    ("org.junit.rules", "ErrorCollector ExpectedException TemporaryFolder TestName TestRule TestWatcher Timeout"),
    ("org.junit.runner", "Description RunWith"),
    ("org.junit.runners", "BlockJUnit4ClassRunner JUnit4 MethodSorters Parameterized Suite"),
    ("org.junit.runners.Parameterized", "Parameter Parameters"),
    ("org.junit.experimental.categories", "Category"),
    ("org.junit.experimental.theories", "DataPoint DataPoints Theories Theory"),
    (
        "org.junit.jupiter.api",
        "AfterAll AfterEach Assertions Assumptions BeforeAll BeforeEach Disabled DisplayName DisplayNameGeneration \
         DisplayNameGenerator DynamicTest IndicativeSentencesGeneration MethodOrderer Named Nested Order \
         RepeatedTest RepetitionInfo Tag Tags Test TestFactory TestInfo TestInstance TestMethodOrder TestReporter \
         TestTemplate Timeout",
    ),
    ("org.junit.jupiter.api.extension", "ExtendWith ExtensionContext RegisterExtension"),
    ("org.junit.jupiter.params", "Parameter ParameterizedClass ParameterizedTest"),
    (
        "org.junit.jupiter.params.provider",
        "Arguments ArgumentsProvider ArgumentsSource CsvFileSource CsvSource EmptySource EnumSource FieldSource \
         MethodSource NullAndEmptySource NullSource ValueSource",
    ),
    (
        "org.testng",
        "Assert AssertJUnit IAnnotationTransformer IHookable IInvokedMethodListener IMethodInterceptor IMethodSelector \
         ITestContext ITestListener ITestNGMethod ITestResult Reporter SkipException TestListenerAdapter",
    ),
    (
        "org.testng.annotations",
        "AfterClass AfterGroups AfterMethod AfterSuite AfterTest BeforeClass BeforeGroups BeforeMethod BeforeSuite \
         BeforeTest DataProvider Factory Guice Ignore Listeners Optional Parameters Test",
    ),
    ("org.testng.asserts", "Assertion SoftAssert"),
    ("net.jqwik.api", "Example ForAll Property Provide"),
    ("org.assertj.core.api", "Assertions BDDAssertions SoftAssertions WithAssertions"),
    ("org.hamcrest", "CoreMatchers MatcherAssert Matchers"),
    ("org.mockito", "ArgumentCaptor ArgumentMatchers BDDMockito Captor InOrder InjectMocks Mock Mockito Spy"),
    ("com.google.common.base", "Preconditions Strings Verify"),
    ("com.google.common.collect", "ImmutableList ImmutableMap ImmutableSet Lists Maps Range Sets"),
    ("org.apache.commons.lang3", "ArrayUtils StringUtils Validate"),
    ("org.springframework.util", "Assert CollectionUtils LinkedMultiValueMap MultiValueMap ObjectUtils StringUtils"),
    ("lombok", "AllArgsConstructor Builder Data Getter NoArgsConstructor NonNull RequiredArgsConstructor Setter With"),
    (
        "com.fasterxml.jackson.annotation",
        "JacksonInject JsonAlias JsonAnyGetter JsonAnySetter JsonCreator JsonGetter JsonIgnore JsonProperty JsonRootName \
         JsonSetter JsonUnwrapped JsonValue",
    ),
    ("com.fasterxml.jackson.databind.annotation", "JsonDeserialize JsonNaming JsonSerialize"),
    ("jakarta.validation", VALIDATION),
    ("javax.validation", VALIDATION),
    ("jakarta.validation.constraints", CONSTRAINTS),
    ("javax.validation.constraints", CONSTRAINTS),
    ("org.hibernate.validator.constraints", "CreditCardNumber EAN ISBN Length LuhnCheck Range URL UniqueElements"),
    ("org.springframework.validation.annotation", "Validated"),
    ("org.springframework.validation.beanvalidation", "LocalValidatorFactoryBean SpringValidatorAdapter"),
    ("org.springframework.stereotype", "Component Controller Repository Service"),
    (
        "org.springframework.http",
        "HttpEntity HttpHeaders HttpMethod HttpStatus* MediaType ProblemDetail RequestEntity ResponseEntity",
    ),
    ("jakarta.servlet.http", "HttpServletRequest HttpServletResponse"),
    ("javax.servlet.http", "HttpServletRequest HttpServletResponse"),
    ("org.springframework.boot.test.web.client", "TestRestTemplate"),
    ("org.springframework.test.web.reactive.server", "WebTestClient"),
    ("org.springframework.test.web.servlet.assertj", "MockMvcTester"),
    ("org.springframework.test.web.servlet.client", "RestTestClient"),
    ("io.restassured", "RestAssured"),
    ("reactor.core.publisher", "Flux Mono"),
    ("reactor.test", "StepVerifier"),
    ("org.springframework.beans.factory.annotation", "Autowired Qualifier Value"),
    (
        "org.springframework.web.bind.annotation",
        "ControllerAdvice CookieValue DeleteMapping ExceptionHandler GetMapping ModelAttribute PatchMapping \
         PathVariable PostMapping PutMapping RequestAttribute RequestBody RequestHeader RequestMapping RequestMethod RequestParam RequestPart \
         ResponseBody ResponseStatus RestController RestControllerAdvice",
    ),
    ("picocli", "CommandLine"),
    (
        "picocli.CommandLine",
        "ArgGroup Command ExitCode IExitCodeGenerator Mixin Option ParameterException Parameters Spec",
    ),
];

const VALIDATION: &str =
    "Constraint ConstraintViolation ConstraintViolationException GroupSequence Valid Validation Validator";

const CONSTRAINTS: &str = "AssertFalse AssertTrue DecimalMax DecimalMin Digits Email Future FutureOrPresent Max Min \
     Negative NegativeOrZero NotBlank NotEmpty NotNull Null Past PastOrPresent Pattern Positive PositiveOrZero Size";

const ASSERTJ: &str = "assertThat* assertWith atIndex catch* entry fail failBecause* offset tuple within withPrecision";

const HAMCREST: &str = "allOf anyOf anything both closeTo contains* either empty* endsWith equalTo* everyItem \
     greaterThan* has* instanceOf is isA lessThan* matchesPattern not notNullValue nullValue sameInstance startsWith";

const MOCKITO: &str = "any* argThat atLeast* atMost* doAnswer doNothing doReturn doThrow eq inOrder isNull lenient \
     mock mockStatic never reset same spy timeout times verify* when";

/// A trailing `*` stands for any ending.
const STATIC_MEMBERS: &[(&str, &str)] = &[
    ("org.junit.jupiter.api.Assertions", JUNIT),
    ("org.junit.jupiter.api.Assumptions", "abort assum*"),
    ("org.junit.jupiter.params.provider.Arguments", "argumentSet arguments of"),
    ("org.junit.Assert", JUNIT),
    ("org.junit.Assume", "assume*"),
    ("junit.framework.Assert", JUNIT),
    ("junit.framework.TestCase", JUNIT),
    ("org.testng.Assert", JUNIT),
    ("org.testng.Assert", "assertEqualsDeep assertEqualsNoOrder assertNotEqualsDeep expectThrows"),
    ("org.testng.AssertJUnit", JUNIT),
    ("org.assertj.core.api.Assertions", ASSERTJ),
    ("org.assertj.core.api.AssertionsForClassTypes", ASSERTJ),
    ("org.assertj.core.api.WithAssertions", ASSERTJ),
    ("org.assertj.core.api.BDDAssertions", "catch* then*"),
    ("com.google.common.truth.Truth", "assertAbout assertThat assertWithMessage"),
    ("org.hamcrest.MatcherAssert", "assertThat"),
    ("org.hamcrest.Matchers", HAMCREST),
    ("org.hamcrest.CoreMatchers", HAMCREST),
    ("org.mockito.Mockito", MOCKITO),
    ("org.mockito.BDDMockito", MOCKITO),
    ("org.mockito.BDDMockito", "given then will*"),
    ("com.google.common.base.Preconditions", "check*"),
    (
        "org.apache.commons.lang3.Validate",
        "exclusiveBetween finite inclusiveBetween isTrue matchesPattern noNullElements not* valid*",
    ),
    ("org.apache.commons.lang3.StringUtils", "EMPTY isBlank isEmpty isNotBlank isNotEmpty"),
    ("org.springframework.util.Assert", "hasLength hasText isTrue noNullElements notEmpty notNull state"),
    ("org.springframework.util.StringUtils", "hasLength hasText"),
    (
        "org.springframework.http.ResponseEntity",
        "accepted badRequest created internalServerError noContent notFound ok unprocessableEntity",
    ),
    ("com.google.common.base.Verify", "verify verifyNotNull"),
    ("com.google.common.base.Strings", "isNullOrEmpty repeat"),
    ("io.restassured.RestAssured", "delete get given head options patch post put when with"),
    ("io.restassured.module.mockmvc.RestAssuredMockMvc", "delete get given head options patch post put when with"),
    ("java.util.Objects", "check* hash isNull nonNull requireNonNull*"),
    ("java.util.Arrays", "asList copyOf"),
    ("java.util.Collections", "empty* nCopies singleton* unmodifiable*"),
    ("java.lang.Math", "abs ceil floor max min pow round sqrt"),
    (
        "org.springframework.test.web.servlet.request.MockMvcRequestBuilders",
        "delete get head multipart options patch post put request",
    ),
    (
        "org.springframework.test.web.servlet.result.MockMvcResultMatchers",
        "content cookie flash forwardedUrl header jsonPath model redirectedUrl* status view xpath",
    ),
];

const JUNIT: &str = "assertAll assertArrayEquals assertDoesNotThrow assertEquals assertFalse assertInstanceOf \
     assertIterableEquals assertLinesMatch assertNotEquals assertNotNull assertNotSame assertNull assertSame \
     assertThrows assertThrowsExactly assertTimeout assertTimeoutPreemptively assertTrue fail";

/// The methods that every object has.
pub(crate) const OBJECT_METHODS: &str = "clone equals getClass hashCode notify notifyAll toString wait";

/// Whether a package or class outside the repository is known to have this member.
pub(crate) fn offers(owner: &str, name: &str) -> bool {
    let has_matcher_assertion = owner == "org.junit.Assert" && name == "assertThat";
    let is_status = owner == "org.springframework.http.HttpStatus" && !name.contains(char::is_lowercase);
    has_matcher_assertion
        || is_status && crate::http::status(name).is_some()
        || PACKAGES.iter().chain(STATIC_MEMBERS).any(|(known, members)| *known == owner && lists(members, name))
}

/// Whether a list of words holds `name`; a word that ends in `*` stands for all that start so.
pub(crate) fn lists(words: &str, name: &str) -> bool {
    words.as_bytes().split(|byte| *byte == b' ').any(|word| match word {
        [start @ .., b'*'] => name.as_bytes().starts_with(start),
        _ => word == name.as_bytes(),
    })
}
