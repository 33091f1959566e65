//! Prints the IR of a file in UTF-8, for those who write a frontend.

#[path = "../src/frontends.rs"]
#[expect(dead_code, reason = "only the registry is needed")]
mod frontends;

use anyhow::{Context, Result, anyhow};
use testaudit_ir::{FileId, Module};

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("usage: cargo run --example ir FILE")?;
    let frontend = frontends::BUILT_IN.iter().find(|frontend| frontend.language(&path).is_some());
    let frontend = frontend.with_context(|| format!("no frontend claims {path}"))?;
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    let ir = frontend.lower(&path, &text).map_err(|cause| anyhow!("{path}: {cause}"))?;
    println!("{:#?}", Module::new(FileId(0), path, ir).root());
    Ok(())
}
