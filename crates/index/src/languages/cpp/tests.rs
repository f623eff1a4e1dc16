use idegate_model::language::CPP;
use idegate_model::{Document, names};
use idegate_system::{files, text};

use super::*;
use crate::table::Table;

/// `expected` lists `kind name`, with `?` after a mere declaration, and then the doubts.
#[track_caller]
fn check(source: &str, expected: &str) {
    for line_end in ["\n", "\r\n"] {
        let document =
            Document::new("/a.h".into(), source.replace('\n', line_end), text::Format::UTF_8);
        let table = Table::new(&document, &CPP);
        let symbols = table.entries.iter().map(|entry| {
            let symbol = table.symbol(entry, &document.path);
            let at_name = &document.text[document.offset(symbol.location.position).unwrap()..];
            let first_word = symbol.name.split(|c| !names::is_identifier_character(c)).next();
            assert!(at_name.starts_with(first_word.unwrap()), "{symbol:?}");
            let mark = if symbol.is_definition { "" } else { "?" };
            format!("{} {}{mark}", symbol.kind.name(), symbol.qualified_name())
        });
        let doubts =
            table.doubts.iter().map(|doubt| format!("{:?} at {}", doubt.reason, doubt.line));
        let expected = expected.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(symbols.chain(doubts).collect::<Vec<_>>().join(", "), expected);
    }
}

#[test]
fn export_and_annotation_macros_hide_nothing() {
    check(
        "BEGIN_LIBRARY
        namespace LIB_NAMESPACE {
        DISABLE_WARNINGS_(4251)
        class GTEST_API_ [[nodiscard]] DB final : public Base<DB> {
          Q_OBJECT
         public slots:
          DB(int size)
              LOCKS(mutex_);
          API static Status OK();
          DEPRECATED(\"no\") API(int) Count() const GTEST_LOCK_EXCLUDED_(mutex_) { return 1; }
          DWORD size_ GUARDED_BY(mutex_) = 0;
          std::vector<int> items_ GUARDED_BY(*mutex_);
          int spare UNUSED;
          DISALLOW_COPY(DB);
        };
        class API_EXPORT Later; struct Lock {} GTEST_ATTRIBUTE_UNUSED_;
        }
        TEST(Suite, Name) { struct stat local; class Fake : DB { int Get(); } fake; }",
        "namespace LIB_NAMESPACE, class LIB_NAMESPACE::DB, constructor LIB_NAMESPACE::DB::DB?,
        method LIB_NAMESPACE::DB::OK?, method LIB_NAMESPACE::DB::Count,
        field LIB_NAMESPACE::DB::size_, field LIB_NAMESPACE::DB::items_,
        field LIB_NAMESPACE::DB::spare, class LIB_NAMESPACE::Later?, struct LIB_NAMESPACE::Lock,
        function TEST(Suite, Name),
        class TEST(Suite, Name)::Fake, method TEST(Suite, Name)::Fake::Get?,
        Macro at 3, Macro at 14, Macro at 18",
    );
}

#[test]
fn a_macro_on_the_line_above_is_a_type_only_for_a_declaration() {
    check("API(int)\nopen(int mode);", "function open?, Macro at 1");
    check("PUSH_WARNINGS(1)\nDECLARE_bool(flag);", "Macro at 1, Macro at 2");
}

#[test]
fn templates_operators_and_special_members() {
    check(
        "template <class T, int N = (1 > 2), class = std::enable_if_t<N < 3>> struct Vec {
          Vec() : a{1}, b(2), c{} { }
          ~Vec() = default;
          explicit operator const char *() const;
          bool operator < (const Vec &) const = delete;
          T &operator()(int) noexcept(true);
          void *operator new[](size_t);
          friend bool operator==(Vec, Vec) { return true; }
          friend class Other;
          virtual auto size() -> std::pair<int, int> = 0;
          std::function<void(int)> hook{nullptr};
          static constexpr int kMost = max<1, 2>(), kLeast = 0;
          static int count;
        };
        template <class T> Vec<T>::~Vec() try { } catch (...) { }
        template <> struct std::hash<Vec<int>> { };
        template class Vec<int>;
        template <class T> concept Small = requires(T t) { t.x; };
        template <class T> requires Small<T> && (N > 1) void fit(T) { }
        auto twice = [](int x) { return 2 * x; };
        using Ints = Vec<int>; using std::swap; using namespace std;",
        "struct Vec, constructor Vec::Vec, method Vec::~Vec, operator Vec::operator const char*?,
        operator Vec::operator<, operator Vec::operator()?, operator Vec::operator new[]?,
        operator operator==, method Vec::size?, field Vec::hook, constant Vec::kMost,
        constant Vec::kLeast, field Vec::count?, method Vec::~Vec, struct std::hash, other Small,
        function fit, variable twice, other Ints",
    );
}

#[test]
fn c_in_all_its_ages() {
    check(
        "#define LIMIT 10 /* a comment
           that goes on { */
        #define MAX(a, b) \\\n ((a) > (b) ? (a) : (b))
        #ifdef __cplusplus
        extern \"C\" {
        #endif
        typedef struct { int class, *template; unsigned new : 1; union { int a; }; } Node, *Ref;
        typedef int (CALLBACK *Visit)(Node *);
        enum color { RED = 1 << 2, GREEN };
        extern const char *names[];
        struct stat *status(void), info;
        void (*signal(int, void (*)(int)))(int);
        char *const operator = \"}\";
        ZEXTERN int ZEXPORT inflate OF((int level));
        int BZ_API(compress)(int level); PyAPI_FUNC(int) _PyStart(void);
        BOOL
        add(a, b) int a; char *b; { return '}'; }
        #ifdef __cplusplus
        }
        #endif",
        "constant LIMIT, other MAX, struct Node, field Node::class, field Node::template,
        field Node::new, field Node::a, other Ref, other Visit, enum color, enumitem color::RED,
        enumitem color::GREEN, variable names?, function status?, variable info, function signal?,
        constant operator, function inflate?, function compress?,
        function _PyStart?, function add",
    );
}

#[test]
fn every_live_branch_is_read() {
    check(
        "#if WIDE
        int wide(long x) {
        #elif NARROW
        int narrow(short x) {
        #else
        #  ifdef A
        int a;
        #  else
        int b;
        #  endif
        int plain(int x) {
        #endif
        #ifdef GUARD
          if (x) {
        #endif
        #ifndef GUARD
          while (x) {
        #endif
          }
        }
        #if 0
        it's broken {
        #define DEAD
        #endif
        int after;",
        "function wide, function narrow, variable a, variable b, function plain, variable after",
    );
}

#[test]
fn namespaces_literals_and_objects() {
    check(
        "namespace a::inline b { namespace { enum class E : char { X }; } namespace c = d::e; }
        const char *text = R\"x(}\" )\" {)x\"; int big = 1'000; // int hidden; \\\n int hidden;
        Lock lock(&mutex); Path path(\"a\"); Size measure(Shape);
        struct Point origin {1, 2}; int 面积;",
        "namespace a, namespace a::b, enum a::b::E, enumitem a::b::E::X, namespace a::b::c?,
        variable text, variable big, variable lock, variable path, function measure?,
        variable origin, variable 面积",
    );
}

#[test]
fn broken_code_costs_little_and_is_admitted() {
    check(
        "void first() {\n  if (x) {\n}\nvoid second() {\n}\n",
        "function first, function second, UnbalancedBraces at 1",
    );
    check("int a;\nreturn b + 1;\nint c;", "variable a, variable c, Unparsed at 2");
}

#[test]
fn no_jumble_of_tokens_panics() {
    let pieces: Vec<&str> = "{ } ( ) [ ] < > ; , : :: = * ~ \" ' /* // \\ \n \n \n#if \n#else \n#endif \
        \n#define class enum struct namespace template operator typedef friend using requires catch \
        extern public int a B MACRO 中 1 R\"("
        .split(' ')
        .collect();
    let mut draws = (0u64..).map(|n| files::hash(&n.to_le_bytes()) as usize);
    for _ in 0..20_000 {
        let length = draws.next().unwrap() % 16;
        let words = draws.by_ref().take(length).map(|draw| pieces[draw % pieces.len()]);
        let text = words.collect::<Vec<_>>().join(" ");
        let found =
            std::panic::catch_unwind(|| extract(&text)).unwrap_or_else(|_| panic!("{text:?}"));
        let ranges = found
            .declarations
            .iter()
            .map(|d| &d.range)
            .chain(found.doubts.iter().map(|d| &d.range));
        ranges.for_each(|range| assert!(text.get(range.clone()).is_some(), "{text:?}"));
    }
    for deep in ["namespace a {", "struct a {", "int (", "a<", "#if A\n"] {
        assert!(extract(&deep.repeat(3000)).declarations.len() < 100);
    }
}
