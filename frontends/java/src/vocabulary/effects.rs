//! What Java's libraries do to objects and to the world.

use std::borrow::Cow;

use testaudit_analysis::language::Behaviour::*;
use testaudit_analysis::language::Resource::*;
use testaudit_analysis::language::{LibraryEffects, Row, Table};
use testaudit_ir::link::Link;
use testaudit_ir::{Kind, Node, Role};

use crate::typing::type_of;

pub(super) static EFFECTS: LibraryEffects = LibraryEffects {
    functions: Table::new(FUNCTIONS),
    methods: Table::new(METHODS),
    types: Table::new(TYPES),
    operators: Table::new(&[]),
    checks: Table::new(&[(&[], "assert*")]),
    usual_path: |path| Cow::Borrowed(path),
    special,
};

const COLLECTIONS: &str = "[] java.util.{ArrayDeque,ArrayList,Collection,Deque,EnumMap,HashMap,HashSet,LinkedHashMap,\
    LinkedHashSet,LinkedList,List,Map,Optional,Queue,Set,TreeMap,TreeSet} \
    java.util.concurrent.{ConcurrentHashMap,ConcurrentMap,CopyOnWriteArrayList}";

const FUNCTIONS: &[(Row, &str)] = &[
    (
        &[Gets(Clock), Immutable],
        "java.lang.System.{currentTimeMillis,nanoTime} java.time.{Instant,LocalDate,LocalDateTime,LocalTime,OffsetDateTime,ZonedDateTime}.now",
    ),
    (&[Advances(Random), Immutable], "java.lang.Math.random"),
    (&[Advances(Entropy), Immutable], "java.util.UUID.randomUUID"),
    (&[Advances(Entropy)], "java.security.SecureRandom java.nio.file.Files.createTemp*"),
    (
        &[Advances(Random)],
        "java.util.Random java.util.concurrent.ThreadLocalRandom.current org.apache.commons.lang3.Random*",
    ),
    (&[Advances(Random), Mutates], "java.util.Collections.shuffle"),
    (&[Gets(Environment), Immutable], "java.lang.System.{getenv,getProperty}"),
    (&[Puts(Environment)], "java.lang.System.setProperty"),
    (&[Removes(Environment)], "java.lang.System.clearProperty"),
    (
        &[Gets(Files)],
        "java.nio.file.Files.{exists,is*,lines,list,newBufferedReader,newInputStream,read*,size} java.io.{FileInputStream,FileReader}",
    ),
    (&[Puts(Files)], "java.nio.file.Files.{createDirectories,createDirectory,createFile}"),
    // An option may make these append.
    (
        &[Advances(Files)],
        "java.nio.file.Files.{newBufferedWriter,newOutputStream,write,writeString} java.io.{FileOutputStream,FileWriter}",
    ),
    (&[Removes(Files)], "java.nio.file.Files.{delete,deleteIfExists,move}"),
    (
        &[Immutable],
        "java.lang.{Boolean,Byte,Character,Double,Float,Integer,Long,Math,Short,String}.* java.lang.String java.math.* \
         java.time.* java.lang.System.{out,err}.print* java.util.Objects.{deepEquals,equals,hash,hashCode,isNull,nonNull,toString} \
         java.util.Arrays.{binarySearch,deepEquals,deepToString,equals,hashCode,toString} java.util.Collections.empty* \
         java.util.regex.Pattern.{compile,matches,quote} java.util.UUID.fromString java.nio.file.{Path.of,Paths.get}",
    ),
    (&[Holds], "java.lang.{IllegalArgument,IllegalState,NullPointer,Runtime,UnsupportedOperation,}Exception"),
    (&[Lists, Copies, Freezes], "java.util.List.of com.google.common.collect.ImmutableList.of"),
    (&[Lists, Copies, GivesSubject], "java.util.Arrays.asList"),
    (&[Lists, Copies, Lazy], "java.util.stream.Stream.of"),
    (
        &[Holds, Copies, Freezes],
        "java.util.{Set.of,Map.of,Map.entry} java.util.Optional.{empty,of,ofNullable} java.util.Collections.singleton* \
         com.google.common.collect.Immutable{Map,Set}.of",
    ),
    (&[Flattens, Freezes], "java.util.Map.ofEntries"),
    (&[Copies, Freezes], "java.util.{List,Map,Set}.copyOf com.google.common.collect.Immutable{List,Map,Set}.copyOf"),
    (&[GivesSubject, Freezes], "java.util.Collections.unmodifiable*"),
    (&[GivesSubject], "java.util.Objects.requireNonNull com.google.common.base.Preconditions.checkNotNull"),
    (&[Copies], COLLECTIONS),
    (&[Copies], "java.util.Arrays.{copyOf,copyOfRange}"),
    (&[Copies, Lazy], "java.util.Arrays.stream"),
    (&[Reads], "java.lang.reflect.Array.{getLength,newInstance} java.lang.System.identityHashCode"),
    (&[GivesElement], "java.lang.reflect.Array.get"),
    (&[Fills], "java.lang.System.arraycopy"),
    (&[Mutates, Adds], "java.util.Arrays.{fill,setAll,sort} java.util.Collections.{addAll,fill,reverse,sort,swap}"),
    (&[Memoises], "*.Cacheable *.CacheResult *.Memoized *.memoize*"),
];

/// Methods of library types, by the type's path and their name.
static OF_TYPES: Table = Table::new(&[
    (
        &[Reads],
        "com.fasterxml.jackson.databind.ObjectMapper.{convertValue,readTree,readValue,valueToTree,writeValueAs*}",
    ),
    (
        &[GivesElement],
        "java.util.concurrent.atomic.Atomic{Boolean,Integer,Long,Reference}.get java.lang.ThreadLocal.get",
    ),
    (&[Mutates, Adds, GivesElement], "java.util.concurrent.atomic.* java.lang.ThreadLocal.* java.util.Random.*"),
    (&[Immutable], "java.lang.String.{format,formatted,replace,valueOf} java.math.* java.time.* org.slf4j.Logger.*"),
]);

const METHODS: &[(Row, &str)] = &[
    (
        &[Immutable],
        "contains containsAll containsKey containsValue count equals getClass hashCode indexOf isEmpty isPresent lastIndexOf length \
         size toString charAt startsWith endsWith substring toLowerCase toUpperCase trim",
    ),
    (&[Immutable, CallsBack], "allMatch anyMatch noneMatch"),
    (&[Iterates, CallsBack], "forEach"),
    (&[GivesElement], "get getFirst getLast getOrDefault getKey getValue orElse orElseThrow"),
    (&[Copies], "clone collect findAny findFirst toArray toList"),
    // These are views, through which the collection can be changed.
    (&[GivesSubject], "keySet subList values"),
    (&[Pairs, GivesSubject], "entrySet"),
    (&[Copies, Lazy], "distinct limit skip stream"),
    (&[Copies, Lazy, CallsBack], "filter map sorted"),
    (&[Adds], "add addAll addFirst addLast offer push putAll"),
    (&[Adds, GivesSubject], "append"),
    (&[Sets, GivesElement], "put"),
    (&[Empties], "clear"),
    (&[Mutates, GivesElement], "poll pop remove removeAll removeFirst removeLast retainAll"),
    (&[Mutates, Adds, GivesElement], "compute computeIfAbsent computeIfPresent insert merge putIfAbsent set"),
    (&[Mutates, CallsBack], "removeIf sort"),
];

const TYPES: &[(Row, &str)] = &[
    (
        &[Immutable],
        "boolean byte char double float int long short \
         java.lang.{Boolean,Byte,Character,Class,Double,Float,Integer,Long,Short,String} java.math.* \
         java.time.{Duration,Instant,LocalDate,LocalDateTime,LocalTime,OffsetDateTime,Period,ZonedDateTime,ZoneId,ZoneOffset} \
         java.time.format.DateTimeFormatter java.util.{Currency,Locale,UUID} java.util.regex.Pattern java.net.URI \
         java.nio.charset.Charset java.nio.file.Path java.io.File *.Logger com.google.gson.Gson",
    ),
    (&[Copies], COLLECTIONS),
];

fn special<'w>(link: &Link<'w>, call: Node<'w>) -> Option<Row> {
    let callee = call.child(Role::Callee)?;
    if call.is(Kind::Construct) {
        return (call.child(Role::Argument).is_none() && link.resolve(callee).is_external("java.util.Date"))
            .then_some(&[Gets(Clock)]);
    }
    let receiver = call.receiver().filter(|_| !link.resolve(callee).is_known())?;
    OF_TYPES.get(&[type_of(link, receiver).path()?, ".", callee.text()].concat())
}
