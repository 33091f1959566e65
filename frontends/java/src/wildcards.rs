//! Which library a name comes from, where a file takes it through a wildcard import or from a class that inherits it.
//!
//! A name that no row knows still works, but equals only the same name under the same wildcards.

use crate::libraries::{self, lists};

/// Names that tests often take through a wildcard, beyond those that the frontend itself gives a meaning.
const NAMES: &[(&str, &str)] = &[
    (
        "java.util",
        "AbstractList AbstractMap DoubleSummaryStatistics EmptyStackException Enumeration Formatter GregorianCalendar Hashtable \
         HexFormat IdentityHashMap ListIterator Navigable* OptionalDouble OptionalLong ResourceBundle Sequenced* \
         SimpleTimeZone Spliterator* StringJoiner StringTokenizer WeakHashMap",
    ),
    (
        "java.util.concurrent",
        "BlockingQueue CancellationException CompletionException CompletionStage ConcurrentLinked* ConcurrentMap CopyOnWrite* CountDownLatch CyclicBarrier \
         Executor ExecutorService Executors ForkJoinPool LinkedBlockingQueue ScheduledExecutorService Semaphore \
         ThreadLocalRandom TimeoutException",
    ),
    ("java.util.concurrent.atomic", "Atomic* LongAdder"),
    (
        "java.util.function",
        "BinaryOperator BooleanSupplier IntConsumer IntFunction IntPredicate IntSupplier ToInt* ToLong*",
    ),
    ("java.util.stream", "Collector StreamSupport"),
    ("java.util.zip", "GZIPInputStream GZIPOutputStream Zip*"),
    (
        "java.io",
        "Buffered* CharArray* Closeable DataInput* DataOutput* EOFException FileInputStream FileNotFoundException \
         FileOutputStream FileReader FileWriter Flushable InputStreamReader NotSerializableException ObjectInput* \
         ObjectOutput* OutputStreamWriter UnsupportedEncodingException",
    ),
    ("java.nio", "ByteBuffer ByteOrder CharBuffer"),
    ("java.nio.charset", "Charset StandardCharsets"),
    ("java.nio.file", "FileSystem FileSystems NoSuchFileException StandardCopyOption StandardOpenOption"),
    ("java.net", "HttpURLConnection Inet* MalformedURLException ServerSocket Socket URI URISyntaxException URL*"),
    ("java.sql", "Connection PreparedStatement ResultSet SQLException Statement Time Timestamp"),
    ("java.text", "DateFormat DecimalFormat MessageFormat NumberFormat ParseException ParsePosition SimpleDateFormat"),
    ("java.time", "DateTimeException MonthDay OffsetTime"),
    ("java.time.format", "DateTimeFormatter* DateTimeParseException"),
    ("java.time.temporal", "Chrono* Temporal*"),
    ("java.security", "Key KeyPair* MessageDigest NoSuchAlgorithmException Principal SecureRandom"),
    (
        "java.lang.reflect",
        "Array Constructor Field GenericArrayType InvocationHandler InvocationTargetException Method Modifier \
         ParameterizedType Proxy Type TypeVariable WildcardType",
    ),
    ("java.nio.charset.StandardCharsets", "ISO_8859_1 US_ASCII UTF_*"),
    ("java.util.concurrent.TimeUnit", "DAYS HOURS MICROSECONDS MILLISECONDS MINUTES NANOSECONDS SECONDS"),
    ("java.util.stream.Collectors", "counting groupingBy joining mapping toCollection toList toMap toSet"),
    ("org.junit.function", "ThrowingRunnable"),
    (
        "org.junit.jupiter.api.condition",
        "DisabledFor* DisabledIf* DisabledOn* EnabledFor* EnabledIf* EnabledOn* JRE OS",
    ),
    ("org.junit.jupiter.api.function", "Executable ThrowingConsumer ThrowingSupplier"),
    ("org.junit.jupiter.api.io", "TempDir"),
    ("org.junit.jupiter.api.parallel", "Execution ExecutionMode Isolated ResourceLock"),
    ("org.assertj.core.api", "AssertionsFor* Condition InstanceOfAssertFactories"),
    ("org.assertj.core.groups", "Tuple"),
    ("org.mockito", "Answers ArgumentMatcher MockedConstruction MockedStatic MockitoAnnotations"),
    ("org.mockito.invocation", "InvocationOnMock"),
    ("org.mockito.junit", "MockitoJUnit* MockitoRule"),
    ("org.mockito.junit.jupiter", "MockitoExtension MockitoSettings"),
    ("org.mockito.quality", "Strictness"),
    ("org.mockito.stubbing", "Answer"),
    (MATCHERS, MATCHER_METHODS),
    (MOCKITO, MATCHER_METHODS),
    (MOCKITO, MOCKITO_METHODS),
    (BDD_MOCKITO, MATCHER_METHODS),
    (BDD_MOCKITO, MOCKITO_METHODS),
    ("com.fasterxml.jackson.core", "JsonGenerator JsonParser JsonProcessingException"),
    ("com.fasterxml.jackson.core.type", "TypeReference"),
    ("com.fasterxml.jackson.databind", "DeserializationFeature JsonNode ObjectMapper SerializationFeature"),
    ("org.slf4j", "Logger LoggerFactory MDC"),
    ("org.springframework.boot.test.autoconfigure.orm.jpa", "DataJpaTest TestEntityManager"),
    ("org.springframework.boot.test.autoconfigure.web.servlet", "AutoConfigureMockMvc WebMvcTest"),
    ("org.springframework.boot.test.context", "SpringBootTest TestConfiguration"),
    ("org.springframework.boot.test.mock.mockito", "MockBean SpyBean"),
    ("org.springframework.context.annotation", "Bean Configuration Import Primary"),
    ("org.springframework.data.domain", "Page PageImpl PageRequest Pageable Slice Sort"),
    ("org.springframework.mock.web", "MockFilterChain MockHttp* MockMultipartFile"),
    ("org.springframework.test.context", "ActiveProfiles ContextConfiguration DynamicProperty* TestPropertySource"),
    ("org.springframework.test.context.bean.override.mockito", "MockitoBean MockitoSpyBean"),
    ("org.springframework.test.util", "ReflectionTestUtils"),
    ("org.springframework.test.web.servlet", "MockMvc MvcResult ResultActions"),
    ("org.springframework.test.web.servlet.request", "MockHttpServletRequestBuilder MockMvcRequestBuilders"),
    ("org.springframework.test.web.servlet.result", "MockMvcResultHandlers MockMvcResultMatchers"),
    ("org.springframework.test.web.servlet.result.MockMvcResultHandlers", "log print"),
    ("org.springframework.test.web.servlet.setup", "MockMvcBuilders"),
    (
        "org.springframework.security.test.web.servlet.request.SecurityMockMvcRequestPostProcessors",
        "anonymous authentication csrf httpBasic jwt oauth2Login user",
    ),
    ("org.springframework.transaction.annotation", "Transactional"),
];

const MATCHERS: &str = "org.mockito.ArgumentMatchers";
const MOCKITO: &str = "org.mockito.Mockito";
const BDD_MOCKITO: &str = "org.mockito.BDDMockito";

/// Hamcrest has `contains`, `endsWith` and `startsWith` too, and a file that takes both libraries must pick one.
const MATCHER_METHODS: &str = "any anyBoolean anyByte anyChar anyCollection anyDouble anyFloat anyInt anyIterable \
    anyList anyLong anyMap anySet anyShort anyString argThat eq isNotNull isNull matches notNull nullable refEq same";

const MOCKITO_METHODS: &str = "CALLS_REAL_METHODS RETURNS_* after atLeast* atMost* clearInvocations doAnswer \
    doCallRealMethod doNothing doReturn doThrow inOrder lenient mock mockConstruction mockStatic mockingDetails never \
    only reset spy timeout times verify* when withSettings";

/// Classes that inherit static members, the members, and the class that declares them.
const INHERITED: &[(&[&str], &str, &str)] =
    &[(&[MOCKITO, BDD_MOCKITO], MATCHER_METHODS, MATCHERS), (&[BDD_MOCKITO], MOCKITO_METHODS, MOCKITO)];

/// Whether a package or class outside the repository is known to have this member.
pub(crate) fn offers(owner: &str, name: &str) -> bool {
    libraries::offers(owner, name) || NAMES.iter().any(|(known, names)| *known == owner && lists(names, name))
}

/// The class that declares a static member which is named through `owner`.
pub(crate) fn declarer<'o>(owner: &'o str, name: &str) -> &'o str {
    let row = INHERITED.iter().find(|(heirs, members, _)| heirs.contains(&owner) && lists(members, name));
    row.map_or(owner, |(.., declarer)| declarer)
}
