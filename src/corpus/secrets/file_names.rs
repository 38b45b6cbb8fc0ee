//! What a file's name says about the secrets in it.

use crate::support::text::is_among;

/// The kind of text being scanned, which decides when the value of a key such as `password` counts as a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// A settings file, where any literal value is a secret.
    Settings,
    /// Code that holds settings, such as `settings.py`, where any string literal is a secret.
    SettingsInCode,
    /// A memory, where a value is a secret if it looks like a password.
    Note,
    /// Other code and prose, where a value is a secret only if it looks randomly generated.
    Other,
}

const SETTINGS: &str = "yml yaml json jsonc json5 toml ini cfg conf cnf config properties xml plist tfvars env envrc npmrc \
    yarnrc gitconfig service dockerfile";
const CODE: &str = "py js mjs cjs ts php rb exs lua gradle kts tf hcl sh bash zsh ps1";
/// Words in a file name that mark a template, such as `.env.example`, which is meant to be read.
const TEMPLATES: &str = "example sample template tmpl tpl dist defaults schema";
const TRANSLATIONS: &str = "messages strings de en es fr it ja ko nl pl pt ru zh";
const KEY_STORES: &str = "pem key ppk p12 pfx p8 jks keystore kdbx tfstate kubeconfig";
const SECRET_FILES: &str = "id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk .netrc _netrc .pgpass .pypirc \
    .git-credentials .htpasswd htpasswd .dockercfg .s3cfg .vault-token .vault_pass .dev.vars credentials kubeconfig";

impl Context {
    /// Classifies a file by `path`, which is `/`-separated and relative to the file's source.
    pub fn of_file(path: &str) -> Self {
        let path = path.to_lowercase();
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let parts: Vec<_> = original_name(name).split('.').filter(|part| !is_among(part, TEMPLATES)).collect();
        let extension = parts.last().copied().unwrap_or_default();
        let is_in = |names: &str| folders.split('/').any(|folder| is_among(folder, names));
        let is_named = |names: &str| name.split(['.', '-', '_']).any(|word| is_among(word, names));
        // In translations, `password` is the key of a label.
        let is_translation = is_in("locale locales i18n l10n lang langs translations _locales")
            || is_among(name.split(['.', '_']).next().unwrap_or_default(), TRANSLATIONS);
        if is_translation {
            Self::Other
        } else if is_among(extension, SETTINGS) || parts.starts_with(&["", "env"]) || name.starts_with("dockerfile") {
            Self::Settings
        } else if is_among(extension, CODE)
            && !is_in("test tests spec __tests__")
            && !is_named("test tests spec")
            && (is_named("settings config conf secrets credentials env")
                || is_in("settings config")
                || extension == "tf")
        {
            Self::SettingsInCode
        } else {
            Self::Other
        }
    }
}

/// Whether a file of this name exists to hold secrets, or is a backup of one that does.
pub fn holds_secrets(file_name: &str) -> bool {
    let lower = file_name.to_lowercase();
    let name = original_name(&lower);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    if name.split(['.', '-', '_']).any(|word| is_among(word, TEMPLATES)) && !is_among(extension, KEY_STORES) {
        return false;
    }
    // As in `.env.local` and `prod.env.local`, but not `jest.env.js`.
    let is_environment = extension == "env"
        || stem.split('.').skip(1).any(|part| part == "env")
            && !is_among(extension, CODE)
            && !is_among(extension, "md rst html");
    let is_store = is_among(extension, "json yml yaml toml ini")
        && (is_among(stem.trim_start_matches('.'), "credentials secrets") || stem.starts_with("client_secret"));
    is_environment || is_store || is_among(extension, KEY_STORES) || is_among(name, SECRET_FILES)
}

/// Strips backup suffixes, such as `~`, `.bak`, `-old` or a date, from the lower-case file `name`.
fn original_name(name: &str) -> &str {
    const BACKUPS: &str = "bak backup bkp old orig original save saved copy tmp swp prev";
    let mut name = name.trim_matches('#').trim_end_matches('~');
    while let Some((start, ending)) = name.rsplit_once(['.', '-', '_', ' '])
        && !start.is_empty()
        && ending
            .trim_matches(|c: char| c.is_ascii_digit() || "()".contains(c))
            .split_whitespace()
            .all(|word| is_among(word, BACKUPS))
    {
        name = start;
    }
    name
}
