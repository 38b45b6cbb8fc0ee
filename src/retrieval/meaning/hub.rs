//! The default model, in Hugging Face's usual cache.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use crate::{
    config::{home, variable},
    support::{cache::Progress, files, net, text::hex},
};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
const FILES: [Pinned; 2] = [
    Pinned {
        name: "tokenizer.json",
        bytes: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    Pinned {
        name: "onnx/model_quantized.onnx",
        bytes: 22_972_370,
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
];
/// How long a download may go without a byte.
const STALL_LIMIT: Duration = Duration::from_secs(60);

struct Pinned {
    name: &'static str,
    bytes: usize,
    sha256: &'static str,
}

impl Pinned {
    fn is(&self, content: &[u8]) -> bool {
        hex(&Sha256::digest(content)) == self.sha256
    }

    fn is_in(&self, folder: &Path) -> bool {
        fs::read(folder.join(self.name)).is_ok_and(|content| self.is(&content))
    }
}

/// The folder that holds the model, with its checksums verified. Gets what is missing, if that is allowed.
pub fn default_model(may_download: bool, progress: &Progress) -> Result<PathBuf> {
    let folder = folder()?;
    let missing: Vec<_> = FILES.iter().filter(|file| !file.is_in(&folder)).collect();
    progress.start(missing.iter().map(|file| file.bytes as u64).sum());
    for file in missing {
        ensure!(
            may_download,
            "the model is not on this machine, and a config file that was only found may not download it. \
             Run `boop index --semantic` once"
        );
        download(file, &folder, progress).map_err(|error| {
            anyhow!(
                "the model cannot be downloaded: {error:#}. By hand, put {} and {} from {} into {}",
                FILES[0].name,
                FILES[1].name,
                format_args!("https://huggingface.co/{REPOSITORY}/tree/{REVISION}"),
                folder.display()
            )
        })?;
    }
    Ok(folder)
}

/// Whether using it would start a download.
pub fn is_default_model_missing() -> bool {
    !is_offline() && folder().is_ok_and(|folder| FILES.iter().any(|file| !file.is_in(&folder)))
}

fn folder() -> Result<PathBuf> {
    let named = |name: &str, below: &str| variable(name).map(|path| home(path.as_ref()).join(below));
    let cache = named("HF_HUB_CACHE", "")
        .or_else(|| named("HF_HOME", "hub"))
        .or_else(|| named("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(std::env::home_dir()?.join(".cache/huggingface/hub")))
        .context("cannot find your home folder. Set HF_HOME")?;
    let repository = format!("models--{}", REPOSITORY.replace('/', "--"));
    Ok(std::path::absolute(cache)?.join(repository).join("snapshots").join(REVISION))
}

fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE").is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&&*value.to_uppercase()))
}

/// Nothing reaches the disk until all of it has come and is right.
fn download(file: &Pinned, folder: &Path, progress: &Progress) -> Result<()> {
    ensure!(!is_offline(), "HF_HUB_OFFLINE is set");
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let url = format!("{}/{REPOSITORY}/resolve/{REVISION}/{}", endpoint.trim().trim_end_matches('/'), file.name);
    let content = net::block_on(async {
        let failed = |error| anyhow!(net::cause(error));
        let client = reqwest::Client::builder().connect_timeout(STALL_LIMIT / 4).read_timeout(STALL_LIMIT).build()?;
        let mut response = client.get(url).send().await.map_err(failed)?;
        if !response.status().is_success() {
            bail!("the server answered {}", response.status());
        }
        let mut content = Vec::with_capacity(file.bytes);
        while content.len() <= file.bytes
            && let Some(chunk) = response.chunk().await.map_err(failed)?
        {
            progress.advance(chunk.len() as u64);
            content.extend_from_slice(&chunk);
        }
        Ok(content)
    })?;
    ensure!(file.is(&content), "{} was cut short, or fails its checksum", file.name);
    let path = folder.join(file.name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    // Several users may share the cache.
    Ok(files::replace_users_file(&path.into(), |mut draft| draft.write_all(&content))?)
}
