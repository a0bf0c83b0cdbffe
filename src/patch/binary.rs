//! `GIT binary patch`: zlib in base 85, holding a whole file or a delta against the old one.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use sha1::{Digest, Sha1};
use sha2::Sha256;

use super::parse::REMAKE;
use super::source::{Cursor, Line};
use crate::diagnostic::{Error, Result};
use crate::limits;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/// A line's first letter gives its length in bytes: `A` for 1, up to `z` for 52.
const LENGTHS: &[u8] = DIGITS.split_at(10).1.split_at(52).0;

const VALUES: [Option<u8>; 256] = {
    let mut values = [None; 256];
    let mut value = 0;
    while value < DIGITS.len() {
        values[DIGITS[value] as usize] = Some(value as u8);
        value += 1;
    }
    values
};

pub struct Payload<'a> {
    is_delta: bool,
    size: u64,
    compressed: Vec<u8>,
    /// `OLD..NEW` from the `index` line.
    object_ids: &'a [u8],
}

pub fn parse<'a>(
    lines: &mut Cursor<'a>,
    start: &Line,
    ids: Option<&'a [u8]>,
) -> Result<Payload<'a>> {
    let forward = block(lines, ids.unwrap_or_default())?;
    let forward = forward.ok_or_else(|| lines.locate(start, damaged()))?;
    // The way back, which only `git apply -R` needs.
    block(lines, &[])?;
    Ok(forward)
}

fn block<'a>(lines: &mut Cursor<'a>, object_ids: &'a [u8]) -> Result<Option<Payload<'a>>> {
    let Some(header) = lines.next_if(|line| line.starts("literal ") || line.starts("delta "))
    else {
        return Ok(None);
    };
    let size = header.after("literal ").or(header.after("delta "));
    let size = size.and_then(|size| str::from_utf8(size).ok()?.parse().ok());
    let size = size.ok_or_else(|| lines.locate(&header, damaged()))?;
    limits::FILE
        .check(size, "the size of this binary file")
        .map_err(|error| lines.locate(&header, error))?;
    let mut compressed = Vec::new();
    while let Some(line) = lines.next().filter(|line| !line.is_blank()) {
        decode_line(line.text, &mut compressed).ok_or_else(|| lines.locate(&line, damaged()))?;
    }
    Ok(Some(Payload {
        is_delta: header.starts("delta "),
        size,
        compressed,
        object_ids,
    }))
}

fn damaged() -> Error {
    Error::new("the binary data in the patch is damaged").help(REMAKE)
}

fn decode_line(line: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let (letter, digits) = line.split_first()?;
    let length = LENGTHS.iter().position(|known| known == letter)? + 1;
    if digits.len() != length.div_ceil(4) * 5 {
        return None;
    }
    let end = out.len() + length;
    for group in digits.chunks(5) {
        let word = group.iter().try_fold(0u32, |word, digit| {
            word.checked_mul(85)?
                .checked_add(VALUES[usize::from(*digit)]?.into())
        })?;
        out.extend(word.to_be_bytes());
    }
    out.truncate(end);
    Some(())
}

impl Payload<'_> {
    pub fn apply(&self, old: &[u8]) -> Result<Vec<u8>> {
        let mut ids = self.object_ids.split(|byte| *byte == b'.');
        let (old_id, new_id) = (ids.next(), ids.next_back());
        if !has_id(old, old_id) {
            return Err(
                Error::new("the patch was made for another version of this binary file")
                    .help(REMAKE),
            );
        }
        let mut data = Vec::new();
        let inflated = ZlibDecoder::new(&self.compressed[..])
            .take(self.size + 1)
            .read_to_end(&mut data);
        if inflated.ok() != Some(self.size as usize) {
            return Err(damaged());
        }
        let new = if self.is_delta {
            apply_delta(old, &data)?
        } else {
            data
        };
        if has_id(&new, new_id) {
            Ok(new)
        } else {
            Err(damaged())
        }
    }
}

/// True also when the patch gives no full id to compare with.
fn has_id(content: &[u8], id: Option<&[u8]>) -> bool {
    match id.filter(|id| id.iter().any(|digit| *digit != b'0')) {
        Some(id) if id.len() == 40 => digest::<Sha1>(content).as_bytes() == id,
        Some(id) if id.len() == 64 => digest::<Sha256>(content).as_bytes() == id,
        _ => true,
    }
}

/// Git's name for this content.
pub fn object_id(content: &[u8]) -> String {
    digest::<Sha1>(content)
}

fn digest<D: Digest>(content: &[u8]) -> String {
    let header = format!("blob {}\0", content.len());
    base16ct::lower::encode_string(
        &D::new()
            .chain_update(header)
            .chain_update(content)
            .finalize(),
    )
}

/// The format is git's pack delta: two sizes, then instructions to copy or insert.
fn apply_delta(old: &[u8], mut delta: &[u8]) -> Result<Vec<u8>> {
    let sizes = varint(&mut delta).zip(varint(&mut delta));
    let (_, size) = sizes
        .filter(|sizes| sizes.0 == old.len() as u64)
        .ok_or_else(damaged)?;
    limits::FILE.check(size, "the size of this binary file")?;
    let mut new = Vec::new();
    while !delta.is_empty() && new.len() as u64 <= size {
        new.extend(instruction(old, &mut delta).ok_or_else(damaged)?);
    }
    if new.len() as u64 == size {
        Ok(new)
    } else {
        Err(damaged())
    }
}

fn instruction<'a, 'd: 'a>(old: &'a [u8], delta: &mut &'d [u8]) -> Option<&'a [u8]> {
    let code = *delta.split_off_first()?;
    if code < 0x80 {
        return delta.split_off(..usize::from(code)).filter(|_| code != 0);
    }
    // Each low bit says that one byte follows: four of the offset, then three of the length.
    let mut fields = [0; 8];
    for bit in (0..7).filter(|bit| code >> bit & 1 == 1) {
        fields[bit] = *delta.split_off_first()?;
    }
    let fields = u64::from_le_bytes(fields);
    let length = match (fields >> 32) as usize {
        0 => 0x10000,
        length => length,
    };
    old.get(fields as u32 as usize..)?.get(..length)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..63).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// Writes a whole file as one `literal` block.
pub fn write_literal(out: &mut Vec<u8>, content: &[u8]) {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    let compressed = encoder.write_all(content).and_then(|()| encoder.finish());
    out.extend(format!("literal {}\n", content.len()).bytes());
    for line in compressed
        .expect("writing to memory cannot fail")
        .chunks(LENGTHS.len())
    {
        out.push(LENGTHS[line.len() - 1]);
        for group in line.chunks(4) {
            let mut word = [0; 4];
            word[..group.len()].copy_from_slice(group);
            let word = u32::from_be_bytes(word);
            out.extend(
                (0..5)
                    .rev()
                    .map(|place| DIGITS[(word / 85u32.pow(place) % 85) as usize]),
            );
        }
        out.push(b'\n');
    }
    out.push(b'\n');
}
