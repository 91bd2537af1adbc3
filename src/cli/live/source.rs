//! Where a scenario's text comes from: the binary, a file, or standard input as it is typed.

use std::io::{self, BufRead, IsTerminal};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Decoder;

use crate::input::{self, Encoding};
use crate::live::{MAX_TEXT, builtin};
use crate::suggest;

pub(super) struct Source {
    /// For messages.
    pub(super) name: String,
    pub(super) is_builtin: bool,
    /// Whether a person is typing, who can try again after a mistake.
    pub(super) is_typed: bool,
    /// What has been read and not handed out.
    text: String,
    /// Decodes standard input, until that ends.
    stream: Option<Decoder>,
    bytes_read: usize,
}

impl Source {
    /// A file comes before a built-in scenario of the same name.
    pub(super) fn open(path: Option<&Path>, encoding: Encoding) -> Result<Self> {
        let whole =
            |name, text, is_builtin| Self { name, is_builtin, is_typed: false, text, stream: None, bytes_read: 0 };
        let named =
            |name: &Path| builtin::ALL.iter().find(|builtin| name == Path::new(builtin.name) && !name.is_file());
        if let Some(builtin) = path.map_or(builtin::ALL.first(), named) {
            return Ok(whole(builtin.name.to_owned(), builtin.text.to_owned(), true));
        }
        let path = path.context("no scenario is built in")?;
        let name = input::name_of(path);
        if path == Path::new(input::STDIN) {
            let (is_typed, stream) = (io::stdin().is_terminal(), Some(encoding.0.new_decoder()));
            return Ok(Self { is_typed, stream, ..whole(name, String::new(), false) });
        }
        if !path.exists() && !name.contains(['.', '/', '\\']) {
            let near = suggest::nearest(&name, builtin::ALL, |builtin| builtin.name);
            let hint = near.map_or(String::new(), |near| format!("did you mean '{}'? ", near.name));
            bail!("'{name}' is neither a file nor a built-in scenario; {hint}'oopscope live --list' shows them");
        }
        let bytes = input::read(path)?;
        require_size(&name, bytes.len())?;
        Ok(whole(name, input::text(&bytes, encoding).into_owned(), false))
    }

    /// Waits for at least one more whole line, and returns all that have come; `None` at the end.
    pub(super) fn next_lines(&mut self) -> Result<Option<String>> {
        while self.stream.is_some() {
            let old = self.text.len();
            self.read_more()?;
            if let Some(newline) = self.text[old..].rfind('\n') {
                let rest = self.text.split_off(old + newline + 1);
                return Ok(Some(std::mem::replace(&mut self.text, rest)));
            }
        }
        Ok(Some(std::mem::take(&mut self.text)).filter(|text| !text.is_empty()))
    }

    /// Makes the next lines all of them.
    pub(super) fn read_to_end(&mut self) -> Result<()> {
        self.is_typed = false;
        while self.stream.is_some() {
            self.read_more()?;
        }
        Ok(())
    }

    fn read_more(&mut self) -> Result<()> {
        let Some(decoder) = &mut self.stream else { return Ok(()) };
        let mut stdin = io::stdin().lock();
        let bytes = stdin.fill_buf().context("cannot read standard input")?;
        self.bytes_read += bytes.len();
        require_size(&self.name, self.bytes_read)?;
        let mut decoded = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let (_, used, _) = decoder.decode_to_string(bytes, &mut decoded, bytes.is_empty());
        self.text += &decoded;
        if bytes.is_empty() {
            self.stream = None;
        }
        stdin.consume(used);
        Ok(())
    }
}

fn require_size(name: &str, bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_TEXT, "{name}: the limit is {} MiB of text in a scenario; shorten it", MAX_TEXT >> 20);
    Ok(())
}
