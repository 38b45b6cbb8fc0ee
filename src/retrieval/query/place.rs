//! The places in code that a query points at: `path:line`, the frames of a stack trace, paths and dotted modules.

use std::sync::LazyLock;

use regex::Regex;

use crate::{document::is_code, support::text::pattern};

/// A file's path, and the ways in which runtimes, compilers and forges write a line's number after it.
static PATH_AND_LINE: LazyLock<Regex> = LazyLock::new(|| {
    // The folders of a web app's routes may be `(shop)` and `[id]`.
    let character = r#"[^\s"'`()\[\]<>:,;=*|]|\([a-z-]+\)/|\[+[a-zA-Z_.-]+\]+"#;
    let path = format!(r"(?<path>(?:{character})+\.[a-zA-Z][a-zA-Z0-9]{{0,6}})(?-u:\b)(?:\?[a-z]+=[0-9a-f]+)?");
    let line = r#"(?:"?, line |: ?line | on line |:|(?<bracket>\()|#L)(?<line>[0-9]{1,7})"#;
    pattern(&format!("{path}(?:{line}(?::[0-9]+|-L?(?<last>[0-9]{{1,7}}))?)?"))
});

/// The function that follows its place in Python, Ruby, Lua and Elixir.
static FUNCTION_AFTER: LazyLock<Regex> = LazyLock::new(|| {
    let named = r#"[,:]? ?in (?:(?:function|method|local|upvalue|field) )?['`]?(?:block (?:\([^)]*\) )?in )?([A-Za-z0-9_.:#$?!<>]+)"#;
    let with_arity = r": ([A-Za-z0-9_.?!]+)/[0-9]";
    pattern(&format!("^(?:{named}|{with_arity})"))
});

static DOTTED_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[A-Za-z_][A-Za-z0-9_]*(?:(?:\.|::|\\)[A-Za-z_][A-Za-z0-9_]*)+"));

/// No frame is longer, and a longer line is only searched this far.
const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// With forward slashes. It may be another machine's.
    pub path: String,
    pub line: Option<u32>,
    /// The end of a range of lines.
    pub last_line: Option<u32>,
    /// The function that a frame names, after its owners and modules.
    pub function: Vec<String>,
}

impl Place {
    /// The places in one line of text. `before` is the line above it, where Go and Rust name the function.
    pub fn all_in(line: &str, before: &str) -> Vec<Self> {
        let line = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
        let place = |found: regex::Captures| {
            let whole = found.get_match();
            let (leading, following) = (&line[..whole.start()], &line[whole.end()..]);
            let (firefox_function, path) = found["path"].split_once('@').filter(is_firefox_frame).unzip();
            let path = path.unwrap_or(&found["path"]).replace('\\', "/");
            let number = found.name("line").and_then(|number| number.as_str().parse().ok());
            // `rows.map(2)` and `json.c` are no files.
            let is_file = number.is_some() && found.name("bracket").is_none() || is_code(&path);
            let function = function_after(following, number.is_some());
            let function = function.or(firefox_function).or_else(|| number.and(function_before(leading, before)));
            let function = function.map(names_in).unwrap_or_default();
            let last_line = found.name("last").and_then(|number| number.as_str().parse().ok());
            let has_folder = path.contains('/');
            let path = if has_folder { path } else { with_package(&path, &function) };
            (is_file && (has_folder || number.is_some())).then_some(Self { path, line: number, last_line, function })
        };
        PATH_AND_LINE.captures_iter(line).filter_map(place).collect()
    }

    /// Whether this is a place within a file, rather than a whole file.
    pub fn is_exact(&self) -> bool {
        self.line.is_some() || !self.function.is_empty()
    }

    /// The package that the path lies in, if it is in a folder of installed packages, and how many names follow that folder.
    pub fn package(&self) -> Option<(&str, usize)> {
        let markers = [
            "/node_modules/",
            "/site-packages/",
            "/dist-packages/",
            "/gems/",
            "/vendor/",
            "/pkg/mod/",
            "/.cargo/registry/src/",
            "/rustc/",
        ];
        let start = markers.iter().filter_map(|marker| Some(self.path.rfind(marker)? + marker.len())).max()?;
        let names = || self.path[start..].split('/');
        // A scope, a host or a registry comes before the package's own name, and a version may come after it.
        let is_versioned = |name: &&str| {
            name.contains("@v")
                || name.rsplit('-').next().is_some_and(|last| last.starts_with(char::is_numeric) && last.contains('.'))
        };
        let name = names().find(is_versioned).or_else(|| names().find(|name| !name.starts_with('@')))?;
        let name = if is_versioned(&name) { name.split_once('@').or(name.rsplit_once('-'))?.0 } else { name };
        Some((name, names().count()))
    }
}

/// The function that a frame of PHP calls, which is the function of the frame above it.
pub fn php_callee(line: &str) -> Option<Vec<String>> {
    let (_, call) = line.split_once("): ").filter(|(place, _)| place.starts_with('#') && place.contains(".php("))?;
    Some(names_in(call.split('(').next()?))
}

/// Each name such as `shop.till.settle` or `shop::till` in `line`, as its parts.
pub fn dotted_names(line: &str) -> impl Iterator<Item = Vec<String>> {
    let line = Some(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]).filter(|line| line.contains(['.', ':', '\\']));
    let found = line.into_iter().flat_map(|line| DOTTED_NAME.find_iter(line));
    found.map(|name| names_in(name.as_str())).filter(|names| names.len() > 1)
}

/// As in `settle@shop/till.js:3`, but not in `node_modules/@shop/till.js`.
fn is_firefox_frame((function, _): &(&str, &str)) -> bool {
    !function.is_empty() && !function.contains('/')
}

/// IPython writes no line number, so its frames are told from prose by the arguments after the function.
fn function_after(text: &str, has_line: bool) -> Option<&str> {
    let found = FUNCTION_AFTER.captures(text)?;
    let Some(function) = found.get(1) else { return Some(found.get(2)?.as_str()) };
    let rest = text[function.end()..].trim_end();
    (rest.starts_with('(') || has_line && matches!(rest, "" | "'")).then_some(function.as_str())
}

fn function_before<'a>(leading: &'a str, line_above: &'a str) -> Option<&'a str> {
    if let Some((function, _)) = leading.split_once('@').filter(|_| !leading.trim().contains(' ')) {
        return Some(function);
    }
    if matches!(leading.trim(), "" | "at") && leading.starts_with([' ', '\t']) {
        let above = line_above.trim().trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ':' | ' '));
        let is_in_backtrace =
            leading.trim().is_empty() && above.ends_with(')') && !above.contains(" (") || above.contains("::");
        let function = above.strip_suffix(')').and_then(|call| call.rsplit_once('(')).map_or(above, |(name, _)| name);
        return is_in_backtrace.then_some(function);
    }
    let mut words = leading.split_whitespace();
    let is_number = |word: &str| word.trim_start_matches('#').starts_with(|c: char| c.is_ascii_digit());
    words.next().filter(|first| matches!(*first, "at" | "frame") || is_number(first))?;
    let is_function = |word: &&str| !is_number(word) && !matches!(*word, "in" | "at" | "async" | "new" | "static");
    // Swift names its program first, and its function before the offset.
    let function = words.clone().take_while(|word| *word != "+").last().filter(|_| leading.contains(" + "));
    function.or_else(|| words.find(is_function))?.split('(').next()
}

/// The names in a function as a trace writes it, without what compilers add for closures and generics.
fn names_in(written: &str) -> Vec<String> {
    let is_synthetic = |name: &str| {
        let letters = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_numbered = letters.len() < name.len();
        let is_hash =
            name.len() == 17 && name.starts_with('h') && name[1..].bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash
            || matches!(letters, "" | "lambda" | "closure" | "anonymous" | "anonfun")
            || is_numbered && matches!(letters, "func" | "d__" | "b__")
    };
    // `<module>` and `<listcomp>` stand for no function.
    let written = if written.starts_with('<') && written.ends_with('>') { "" } else { written };
    // C# runs an async method as the `MoveNext` of a class, and writes type parameters in square brackets.
    let written = if written.contains(">d__") { written.trim_end_matches(".MoveNext") } else { written };
    let written =
        written.strip_suffix(']').and_then(|generic| generic.rsplit_once('[')).map_or(written, |(name, _)| name);
    let names = written.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '?' | '!'));
    names.filter(|name| !is_synthetic(name)).map(str::to_owned).collect()
}

/// A trace of the JVM gives a file's name alone, and its folders as the package of the function.
fn with_package(file_name: &str, function: &[String]) -> String {
    let is_jvm = [".java", ".kt", ".scala"].iter().any(|extension| file_name.ends_with(extension));
    let package = function.iter().take_while(|name| is_jvm && name.starts_with(char::is_lowercase));
    let package = package.take(function.len().saturating_sub(2));
    package.map(String::as_str).chain([file_name]).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> String {
        let (before, line) = text.rsplit_once('\n').unwrap_or(("", text));
        let shown = |Place { path, line, function, .. }| {
            format!("{path} {} {}", line.unwrap_or(0), function.last().map_or("", String::as_str)).trim().to_owned()
        };
        Place::all_in(line, before).into_iter().map(shown).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn each_language_s_frames_are_read() {
        for (frame, place) in [
            (r#"  File "C:\app\shop\till.py", line 12, in settle"#, "/app/shop/till.py 12 settle"),
            (r#"  File "shop/till.py", line 12, in <module>"#, "shop/till.py 12"),
            ("File ~/shop/till.py:12, in Till.settle(self, order)", "~/shop/till.py 12 settle"),
            ("~/shop/till.py in settle(order)", "~/shop/till.py 0 settle"),
            ("shop/till.py:12: in settle", "shop/till.py 12 settle"),
            ("    at async Till.settle (file:///app/till.ts:12:5)", "///app/till.ts 12 settle"),
            ("    at /app/node_modules/@shop/till.js:12:5", "/app/node_modules/@shop/till.js 12"),
            ("settle@shop/till.js:12:5", "shop/till.js 12 settle"),
            ("settle@https://localhost/till.js:12:5", "//localhost/till.js 12 settle"),
            ("\tat com.shop.Till.lambda$settle$0(Till.java:12)", "com/shop/Till.java 12 settle"),
            (
                "shop/till.(*Till).Settle.func1(0xc0, {0x1, 0x2})\n\t/go/shop/till.go:12 +0x1d",
                "/go/shop/till.go 12 Settle",
            ),
            ("   4: shop::Till::settle::{{closure}}\n             at ./src/till.rs:12:5", "./src/till.rs 12 settle"),
            ("thread 'main' panicked at src/till.rs:12:5:", "src/till.rs 12"),
            ("#1  0x00005555 in settle (order=0x0) at src/till.c:12", "src/till.c 12 settle"),
            ("    #0 0x4f2a in shop::Till::settle(int) /app/till.cpp:12:5", "/app/till.cpp 12 settle"),
            (r"   at Shop.Till.Settle(Order order) in C:\app\Till.cs:line 12", "/app/Till.cs 12 Settle"),
            ("   at Shop.Till.<Settle>d__3.MoveNext() in /app/Till.cs:line 12", "/app/Till.cs 12 Settle"),
            ("   at Shop.Till.Settle[T](T order) in /app/Till.cs:line 12", "/app/Till.cs 12 Settle"),
            ("main.settle(...)\n        /go/till.go:12", "/go/till.go 12 settle"),
            ("    at settle (http://localhost/src/till.js?t=1712:12:3)", "//localhost/src/till.js 12 settle"),
            ("app/(shop)/[id]/page.tsx:12-30", "app/(shop)/[id]/page.tsx 12"),
            ("/app/till.rb:12:in 'block (2 levels) in Till#settle!'", "/app/till.rb 12 settle!"),
            ("#0 /app/Till.php(12): Desk->close()", "/app/Till.php 12"),
            ("#0      Till.settle (package:shop/till.dart:12:5)", "shop/till.dart 12 settle"),
            ("1   Shop   0x0001 Till.settle(order:) + 84 at /app/Till.swift:12", "/app/Till.swift 12 settle"),
            ("\tshop/till.lua:12: in function 'till.settle'", "shop/till.lua 12 settle"),
            ("    (shop 0.1.0) lib/till.ex:12: Shop.Till.settle/2", "lib/till.ex 12 settle"),
            ("./bin/till.sh: line 12: pay: command not found", "./bin/till.sh 12"),
            ("See shop/till.py#L12 and shop/desk.py in any case.", "shop/till.py 12, shop/desk.py 0"),
            ("rows.map(2) is in till.py since 3.12:5", ""),
        ] {
            assert_eq!(read(frame), place, "{frame}");
        }
    }

    #[test]
    fn an_installed_package_is_known_by_its_folder() {
        for (path, package) in [
            ("/app/node_modules/@shop/till/lib/a.js", Some("till")),
            ("/venv/site-packages/till/a.py", Some("till")),
            ("/u/.cargo/registry/src/index-6f17/shop-till-1.0.1/src/lib.rs", Some("shop-till")),
            ("/go/pkg/mod/example.org/shop/till@v1.2.0/a.go", Some("till")),
            ("/app/src/till.rs", None),
        ] {
            assert_eq!(Place { path: path.into(), ..Place::default() }.package().map(|(name, _)| name), package);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn a_path_and_its_line_are_found_among_any_words(
            before in "[a-z貘(),'#@ ]{0,30}", path in "([a-z貘]{1,5}/){0,3}[a-z]{1,5}\\.rs", line in 1..99_999u32, after in "[a-z貘(),' ]{0,30}",
        ) {
            let places = Place::all_in(&format!("{before} {path}:{line} {after}"), &after);
            prop_assert_eq!(Vec::from_iter(places.iter().map(|place| (&place.path, place.line))), [(&path, Some(line))]);
        }
    }
}
