//! Writes the tokenizer's vocabulary as a sorted table, which `src/tokens/tokenizer.rs` searches where it lies.
//! Loading it the usual way would fill three maps of 200,000 entries in each run.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "cli")]
    write_vocabulary().expect("cannot write the vocabulary");
}

/// `tokens.bin` has the bytes of all tokens, in order. `index.bin` has three little-endian `u32`s for each: where
/// it starts, where it ends, and its rank.
#[cfg(feature = "cli")]
fn write_vocabulary() -> Result<(), Box<dyn std::error::Error>> {
    let tokenizer = tiktoken_rs::o200k_base()?;
    let mut vocabulary = Vec::new();
    let mut rank = 0;
    // The ordinary tokens are numbered without a gap. The special ones come after the first gap.
    while let Ok(token) = tokenizer.decode_bytes(&[rank]) {
        vocabulary.push((token, rank));
        rank += 1;
    }
    vocabulary.sort_unstable();

    let (mut tokens, mut index) = (Vec::new(), Vec::new());
    for (token, rank) in vocabulary {
        index.extend(u32::try_from(tokens.len())?.to_le_bytes());
        tokens.extend(token);
        index.extend(u32::try_from(tokens.len())?.to_le_bytes());
        index.extend(rank.to_le_bytes());
    }
    let folder = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(folder.join("tokens.bin"), tokens)?;
    std::fs::write(folder.join("index.bin"), index)?;
    Ok(())
}
