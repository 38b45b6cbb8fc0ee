//! What a file's name says about the secrets in it.

use crate::support::text::is_among;

/// Where a text stands, which decides what the value of a key such as `password` is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// A settings file, where any literal value is a secret.
    Settings,
    /// Code that holds settings, such as `settings.py`, where any literal string is.
    SettingsInCode,
    /// A memory, where a value is a secret if it looks like a password.
    Note,
    /// Other code and prose, where a value is a secret only if a machine seems to have made it.
    Other,
}

const SETTINGS: &str = "yml yaml json jsonc json5 toml ini cfg conf cnf config properties xml plist tfvars env envrc npmrc \
    yarnrc gitconfig service dockerfile";
const CODE: &str = "py js mjs cjs ts php rb exs lua gradle kts tf hcl sh bash zsh ps1";
/// The words that mark a template, which is there to be read.
const TEMPLATES: &str = "example sample template tmpl tpl dist defaults schema";
const TRANSLATIONS: &str = "messages strings de en es fr it ja ko nl pl pt ru zh";
const KEY_STORES: &str = "pem key ppk p12 pfx p8 jks keystore kdbx tfstate kubeconfig";
const SECRET_FILES: &str = "id_rsa id_dsa id_ecdsa id_ecdsa_sk id_ed25519 id_ed25519_sk .netrc _netrc .pgpass .pypirc \
    .git-credentials .htpasswd htpasswd .dockercfg .s3cfg .vault-token .vault_pass .dev.vars credentials kubeconfig";

impl Context {
    /// `path` is below the file's source, with `/`.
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

/// The lower-case `name` without what editors and people add to name a backup, such as `~`, `.bak`, `-old` or a date.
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
