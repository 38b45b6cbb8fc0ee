//! Finds API tokens by the formats that their issuers use, such as GitHub's `ghp_…`.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::{
    pattern::pattern,
    values::{is_placeholder, mixes_letters_and_digits},
};

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"
          gh[pousr]_[[:alnum:]]{30,} | github_pat_\w{40,}                 # GitHub
        | gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20,}(?:\.\w+)*                    # GitLab
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b                                     # AWS
        | AIza[\w-]{35,} | ya29\.[\w.-]{30,}\w | GOCSPX-[\w-]{24,}        # Google
        | sk-(?:ant|proj|svcacct|admin|or)-[\w-]{30,} | sk-[[:alnum:]]{32,}   # Anthropic, OpenAI and the like
        | (?:sk|rk)_(?:live|test)_[[:alnum:]]{20,} | whsec_[[:alnum:]+/=]{24,}   # Stripe
        | (?:xox[abeprs]|xapp)-\d[[:alnum:]-]{18,}                        # Slack
        | hooks\.slack\.com/services/T\w+/B\w+/[[:alnum:]]{20,}
        | discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,}
        | (?:npm|hf|gsk|lin_api|dop_v1|sbp|glsa|ntn|shp(?:at|ss|ca))_[[:alnum:]]{30,}
        | pypi-Ag[\w-]{40,} | dckr_pat_[\w-]{24,} | dapi[0-9a-f]{32} | hv[sb]\.[\w-]{24,} | ATATT3[\w=-]{40,}
        | SG\.[\w-]{20,}\.[\w-]{20,}                                      # SendGrid
        | AGE-SECRET-KEY-1[A-Z0-9]{50,}
        | eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}                        # A signed JSON Web Token
        ",
    )
});

pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    TOKEN.find_iter(text.as_bytes()).map(|found| found.range()).filter(|range| {
        let token = &text[range.clone()];
        let is_word = !mixes_letters_and_digits(token) && !token.contains(|c: char| c.is_ascii_uppercase());
        starts_a_word(&text[..range.start]) && !is_placeholder(token) && !is_word
    })
}

/// Whether a token after `before` starts a word. Inside base64, any token format can occur by chance.
fn starts_a_word(before: &str) -> bool {
    const BASE64_RUN: usize = 40;
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let follows_escape = ["\\n", "\\t", "%20", "%3D"].iter().any(|escape| before.ends_with(escape));
    follows_escape
        || !before.ends_with(|c: char| c.is_ascii_alphanumeric())
            && before.bytes().rev().take(BASE64_RUN).take_while(is_base64).count() < BASE64_RUN
}
