//! How each language's names find their definitions. A list of words is separated by spaces.

pub struct Rules {
    pub modules: ModuleSystem,
    /// The namespace that files share without importing each other. Languages that can call each other have the same.
    pub shared_namespace: Option<&'static str>,
    /// A file's own definition hides those of other files in its namespace, rather than overloading them.
    pub own_file_wins: bool,
    /// A namespace holds exactly what files declare in it. Macros and reflection add nothing.
    pub has_exact_namespaces: bool,
    /// Code in the namespace `A.B` sees the names of `A`.
    pub sees_outer_namespaces: bool,
    /// Other files see only what a file exports, and not all of its top-level names.
    pub exports_explicitly: bool,
    /// `anything.name` may be a top-level definition, because a variable can hold a module or a function can extend a type.
    pub modules_are_values: bool,
    pub bare_members: BareMembers,
    /// A type's body can be reopened or added to in another file, as a namespace can.
    pub types_are_namespaces: bool,
    /// A project can give methods to a library's types.
    pub extends_library_types: bool,
    /// A type implements an interface by having its methods.
    pub has_structural_types: bool,
    /// A local variable is in scope before its declaration too.
    pub hoists_variables: bool,
    /// A function's annotations and default values belong to the scope around it.
    pub signature_is_outside: bool,
    /// A nested function does not see the `this` of the method around it.
    pub functions_have_own_self: bool,
    /// A capitalised name in a pattern is a constant to match, and no new variable.
    pub patterns_match_capitals: bool,
    /// Calling a capitalised name makes an instance of it.
    pub constructs_by_call: bool,
    pub self_names: &'static str,
    pub self_type_names: &'static str,
    pub super_names: &'static str,
    /// Names that need no import.
    pub builtins: &'static str,
    /// Library types whose values may be of any type.
    pub opaque_types: &'static str,
    /// Library types that derive from no other, so that only a call through that very type can reach an implementation.
    pub root_types: &'static str,
    /// Library types that a project cannot derive from.
    pub final_types: &'static str,
    /// Generic library types that have the members of their first argument.
    pub transparent_types: &'static str,
    /// Methods that give a value of their receiver's type, as far as its members and elements go.
    pub identity_methods: &'static str,
    /// Methods of a generic library type that give its first argument.
    pub first_argument_methods: &'static str,
    /// Methods of a generic library type that give its last argument.
    pub last_argument_methods: &'static str,
}

/// How the name of a module leads to a file or folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ModuleSystem {
    None,
    Dart,
    Go,
    JavaScript,
    Lua,
    Python,
    Rust,
}

/// Where a type's members can be named without a receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BareMembers {
    Nowhere,
    /// In the type's body, but not in its methods.
    InBody,
    /// In its methods too, along with inherited members.
    InMethods,
}

const PLAIN: Rules = Rules {
    modules: ModuleSystem::None,
    shared_namespace: None,
    own_file_wins: true,
    has_exact_namespaces: false,
    sees_outer_namespaces: false,
    exports_explicitly: false,
    modules_are_values: false,
    bare_members: BareMembers::Nowhere,
    types_are_namespaces: false,
    extends_library_types: false,
    has_structural_types: false,
    hoists_variables: false,
    signature_is_outside: false,
    functions_have_own_self: false,
    patterns_match_capitals: false,
    constructs_by_call: false,
    self_names: "",
    self_type_names: "",
    super_names: "",
    builtins: "",
    opaque_types: "",
    root_types: "",
    final_types: "",
    transparent_types: "",
    identity_methods: "",
    first_argument_methods: "",
    last_argument_methods: "",
};

/// What the object-oriented languages with overloading have in common.
const OBJECT_ORIENTED: Rules = Rules {
    own_file_wins: false,
    bare_members: BareMembers::InMethods,
    extends_library_types: true,
    self_names: "this",
    super_names: "super",
    ..PLAIN
};

pub static C: Rules = Rules { shared_namespace: Some("c"), ..PLAIN };

pub static CPP: Rules =
    Rules { shared_namespace: Some("c"), sees_outer_namespaces: true, super_names: "", ..OBJECT_ORIENTED };

pub static C_SHARP: Rules = Rules {
    shared_namespace: Some("c#"),
    sees_outer_namespaces: true,
    types_are_namespaces: true,
    super_names: "base",
    ..OBJECT_ORIENTED
};

pub static DART: Rules = Rules { modules: ModuleSystem::Dart, constructs_by_call: true, ..OBJECT_ORIENTED };

pub static ELIXIR: Rules = Rules {
    shared_namespace: Some("elixir"),
    modules_are_values: true,
    self_type_names: "__MODULE__",
    builtins: "Enum File IO Integer Kernel Keyword List Map MapSet Path Process Regex String System",
    ..PLAIN
};

pub static GO: Rules = Rules {
    modules: ModuleSystem::Go,
    shared_namespace: Some("go"),
    has_structural_types: true,
    constructs_by_call: true,
    builtins: "bool byte float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64",
    ..PLAIN
};

pub static JAVA: Rules = Rules {
    shared_namespace: Some("jvm"),
    own_file_wins: true,
    has_exact_namespaces: true,
    extends_library_types: false,
    opaque_types: "Cloneable Object Serializable var",
    root_types: "Comparable Comparator Flushable Iterable Iterator Number Runnable",
    final_types: "Boolean Class Double Field Integer Long Method Optional String StringBuilder",
    identity_methods: "iterator listIterator",
    last_argument_methods: "get getFirst getLast getOrDefault getValue next orElse orElseThrow peek poll pop remove",
    ..OBJECT_ORIENTED
};

pub static JAVASCRIPT: Rules = Rules {
    modules: ModuleSystem::JavaScript,
    exports_explicitly: true,
    modules_are_values: true,
    has_structural_types: true,
    hoists_variables: true,
    functions_have_own_self: true,
    self_names: "this",
    super_names: "super",
    builtins: "Array Buffer Date Error JSON Map Math Number Object Promise Readonly ReadonlyArray Record Reflect RegExp \
        Set String Symbol URL WeakMap WeakSet console document process",
    transparent_types: "Promise Readonly",
    identity_methods: "filter slice",
    last_argument_methods: "at find get pop shift",
    ..PLAIN
};

pub static KOTLIN: Rules = Rules {
    shared_namespace: Some("jvm"),
    has_exact_namespaces: true,
    modules_are_values: true,
    constructs_by_call: true,
    ..OBJECT_ORIENTED
};

pub static LUA: Rules = Rules {
    modules: ModuleSystem::Lua,
    shared_namespace: Some("lua"),
    modules_are_values: true,
    self_names: "self",
    builtins: "coroutine debug io math os string table",
    ..PLAIN
};

pub static PHP: Rules = Rules {
    shared_namespace: Some("php"),
    sees_outer_namespaces: true,
    has_exact_namespaces: true,
    hoists_variables: true,
    self_names: "$this",
    self_type_names: "self static",
    super_names: "parent",
    ..PLAIN
};

pub static PYTHON: Rules = Rules {
    modules: ModuleSystem::Python,
    modules_are_values: true,
    bare_members: BareMembers::InBody,
    hoists_variables: true,
    signature_is_outside: true,
    constructs_by_call: true,
    self_names: "self",
    self_type_names: "cls Self",
    builtins: "Exception bool bytearray bytes dict float frozenset int list set str tuple",
    opaque_types: "ABC Any Callable Generic NewType Protocol Type TypeVar Union",
    final_types: "bool bytes float int",
    transparent_types: "Annotated ClassVar Final Optional",
    identity_methods: "copy",
    last_argument_methods: "get pop setdefault",
    ..PLAIN
};

pub static RUBY: Rules = Rules {
    shared_namespace: Some("ruby"),
    modules_are_values: true,
    types_are_namespaces: true,
    self_names: "self",
    super_names: "",
    ..OBJECT_ORIENTED
};

pub static RUST: Rules = Rules {
    modules: ModuleSystem::Rust,
    extends_library_types: true,
    patterns_match_capitals: true,
    self_names: "self",
    self_type_names: "Self",
    builtins: "Box Option Result String Vec",
    transparent_types: "Arc Box Cow MutexGuard Pin Rc Ref RefMut",
    identity_methods: "as_deref as_mut as_ref clone cloned context copied into_iter iter iter_mut map_err ok \
        to_owned with_context",
    first_argument_methods: "expect unwrap unwrap_or unwrap_or_default unwrap_or_else",
    ..PLAIN
};

pub static SCALA: Rules = Rules {
    shared_namespace: Some("jvm"),
    sees_outer_namespaces: true,
    modules_are_values: true,
    patterns_match_capitals: true,
    ..OBJECT_ORIENTED
};

pub static SHELL: Rules = Rules { shared_namespace: Some("shell"), ..PLAIN };

pub static SWIFT: Rules = Rules {
    shared_namespace: Some("swift"),
    constructs_by_call: true,
    self_names: "self",
    self_type_names: "Self",
    ..OBJECT_ORIENTED
};
