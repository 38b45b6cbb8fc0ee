//! Finds the values of keys whose names suggest a password, secret, token or API key.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    file_names::Context,
    key_names::{Certainty, is_in_capitals, next_name, words_of},
    pattern::pattern,
    scalars::Scalar,
    values::{is_address, is_literal, is_random, is_snake_case, looks_like_password, mixes_letters_and_digits},
};

/// Matches the text between a key's name and its value. The named groups identify the syntax.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?: ["']?,?\s{1,40}["']?value["']?\ *[:=]\ *       # name: X, and then value: …
              | ["']\ *,\ *(?<argument>)                       # define('X', '…')
              | :\ *\n\ +(?<next_line>)
              | \\?["']?\]?[\ \t]*(?::=|=>|=|:)[\ \t]*(?:[|>][+-]?\n\ +(?<block>))?
              | "?>\s{0,40}(?:<!\[CDATA\[)?(?<element>)
              | \ is\ (?<sentence>)
              | [\ \t]+(?<spaced>) )"#,
    )
});
/// Matches from the end of a key's name through a nearby long value, which it captures, in almost any syntax.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?: [^\n"'`;,]{0,32} ["'`]{1,3} ([^\s"'`]{16,}) ["'`]            # KEY: &str = "…", setPassword("…")
              | "\ \{ [^}]{0,200} default\ *=\ *" ([^\s"]{16,}) "            # Terraform's variable "key" { default = "…" }
              | (?: [\ \t:|*"'>] | \n\ *-\  | \s{0,40}</?\w{1,8}> ){1,40}    # Options, tables, lists and markup
                ([\w+/=-]{16,}) (?:[\s<|}"']|$) )"#,
    )
});

/// An occurrence of a key name that may be followed by a secret.
struct NamedKey<'a> {
    text: &'a str,
    name: Range<usize>,
    certainty: Certainty,
    context: Context,
}

pub fn find(text: &str, context: Context) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut searched = 0;
    while let Some(name) = next_name(text, searched) {
        searched = name.end;
        let Some(certainty) = Certainty::of(&text[name.clone()]) else { continue };
        let key = NamedKey { text, name, certainty, context };
        let secret = if key.before().ends_with("${") {
            key.default_of_variable()
        } else {
            key.assigned_secret().or_else(|| key.labelled_secret())
        };
        if let Some(secret) = secret {
            searched = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

impl NamedKey<'_> {
    fn name(&self) -> &str {
        &self.text[self.name.clone()]
    }

    fn before(&self) -> &str {
        &self.text[..self.name.start]
    }

    fn assigned_secret(&self) -> Option<Range<usize>> {
        let assignment = ASSIGNMENT.captures(&self.text.as_bytes()[self.name.end..])?;
        let is = |form: &str| assignment.name(form).is_some();
        let start = self.name.end + assignment.get(0)?.end();
        let (text, before) = (self.text, self.before());
        let is_settings = self.context == Context::Settings;
        let starts_line = before.bytes().rev().take_while(|&byte| byte != b'\n').all(|byte| b" \t-#;".contains(&byte));
        let value = if is("element") {
            Scalar::element_text(text, start).filter(|_| before.ends_with('<') || is_settings)?
        } else if is("block") {
            Scalar::block(text, start)
        } else {
            Scalar::at(text, start, is_settings && starts_line)?
        };
        let is_secret = if is("sentence") {
            self.context == Context::Note && self.is_set_to(&value)
        } else if is("argument") {
            let is_call = before.trim_end_matches(['"', '\'']).trim_end().ends_with('(');
            let may_be_default = self.context == Context::SettingsInCode && self.certainty > Certainty::Low;
            is_call && if may_be_default { looks_like_password(value.text) } else { self.is_set_to(&value) }
        } else if is("spaced") || is("next_line") {
            let is_option = self.name().starts_with("--") || before.ends_with("ENV ");
            let is_setting = starts_line && (is_settings || self.context == Context::SettingsInCode && value.is_quoted);
            let is_one_word = !value.text.contains([' ', ':', '=']) && !value.text.starts_with('-');
            self.certainty == Certainty::High
                && (is_option || is_setting)
                && is_one_word
                && looks_like_password(value.text)
        } else {
            self.is_set_to(&value)
        };
        (is_secret && is_literal(value.text) && !is_address(value.text)).then(|| value.range(text))
    }

    fn is_set_to(&self, value: &Scalar) -> bool {
        let is_machine_made = is_random(value.text) && (value.is_quoted || !value.text.contains(['(', '[', '.']));
        match self.context {
            _ if self.certainty == Certainty::Low => is_machine_made,
            Context::Settings if self.may_name_a_stored_secret() => is_machine_made,
            Context::Settings => self.is_setting(value.text),
            Context::SettingsInCode if value.is_quoted => self.is_setting(value.text) && !value.text.contains(' '),
            Context::Note => is_random(value.text) || mixes_letters_and_digits(value.text) && value.text.len() >= 7,
            // An environment variable counts as a setting in any kind of file.
            _ => {
                let is_variable = self.certainty == Certainty::High && is_in_capitals(self.name());
                let is_text = value.is_quoted || self.text[self.name.end..].starts_with('=');
                is_machine_made || is_variable && is_text && looks_like_password(value.text)
            }
        }
    }

    /// Whether `value` in a settings file is a secret, rather than a label, a description or the key's own name.
    fn is_setting(&self, value: &str) -> bool {
        let is_sentence = value.contains(' ')
            && (value.starts_with(char::is_uppercase) && !value.contains(char::is_numeric)
                || value.contains(['(', ',']));
        if self.certainty == Certainty::High {
            let is_own_name = is_snake_case(value) && words_of(value) == words_of(self.name());
            value.is_ascii() && !is_sentence && !is_own_name || mixes_letters_and_digits(value) && !value.contains(' ')
        } else {
            is_random(value) || mixes_letters_and_digits(value) && !value.contains([' ', '.'])
        }
    }

    /// Whether the value may only name a Kubernetes Secret, as after `secret` or `example.io/auth-secret`.
    fn may_name_a_stored_secret(&self) -> bool {
        let is_manifest = || self.text[..self.text.floor_char_boundary(1000)].contains("apiVersion:");
        (self.name() == "secret" || self.before().ends_with(".io/")) && is_manifest()
    }

    /// Finds a secret default, as in `${DB_PASSWORD:-default}`. The text after `:?` is an error message instead.
    fn default_of_variable(&self) -> Option<Range<usize>> {
        const LONGEST: usize = 200;
        let rest = self.text[self.name.end..].strip_prefix(':').filter(|rest| !rest.starts_with(['?', '+']))?;
        let rest = rest.strip_prefix(['-', '=']).unwrap_or(rest);
        let (value, _) = rest[..rest.floor_char_boundary(LONGEST)].split_once('}')?;
        let start = self.text.len() - rest.len();
        let is_secret = if self.certainty == Certainty::Low { is_random(value) } else { self.is_setting(value) };
        (is_secret && is_literal(value) && !is_address(value) && !value.contains('\n'))
            .then_some(start..start + value.len())
    }

    /// Finds a value near the name. The link is weak, so the value must look random and not like a commit hash.
    fn labelled_secret(&self) -> Option<Range<usize>> {
        let groups = LABELLED.captures(&self.text.as_bytes()[self.name.end..])?;
        let found = groups.iter().skip(1).flatten().next()?;
        let range = self.name.end + found.start()..self.name.end + found.end();
        let value = self.text.get(range.clone())?;
        let is_hash = value.len() == 40 && value.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_named_clearly =
            self.certainty != Certainty::Medium || words_of(self.name()).len() > 1 || self.name().starts_with("--");
        (is_named_clearly && is_random(value) && !is_hash && is_literal(value) && !is_address(value)).then_some(range)
    }
}
