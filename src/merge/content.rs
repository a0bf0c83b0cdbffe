//! Merges the contents of one file, in the way that suits its kind.

use super::lock::{self, Lock};
use super::precedent::Dispute;
use super::text::{self, Piece};
use super::{Conflict, Kind, Merger, Sides, conflict, manifest};
use crate::tree::{Blob, File, RelPath};

impl Merger<'_> {
    pub(super) fn content(&mut self, path: &RelPath, blobs: Sides<&Blob>) -> Blob {
        if let Some(blob) = blobs.agreed() {
            return blob.clone();
        }
        let sides = blobs.map(Blob::bytes);
        if path.name() == lock::NAME {
            return seed(sides);
        }
        if blobs.base.is_binary() || blobs.ours.is_binary() || blobs.theirs.is_binary() {
            self.set_beside(path, &File::new(sides.ours), Kind::BothChanged);
            return blobs.theirs.clone();
        }
        let pieces = text::lines(sides);
        if path.name() == manifest::NAME
            && pieces.iter().any(Piece::is_disputed)
            && let Some(merged) = manifest::merge(sides)
        {
            return Blob::new(merged);
        }
        self.join(path, &pieces, Kind::BothChanged)
    }

    pub(super) fn both_added(&mut self, path: &RelPath, ours: &File, theirs: &Blob) -> Blob {
        let sides = Sides {
            base: &[][..],
            ours: ours.bytes(),
            theirs: theirs.bytes(),
        };
        if ours.blob == *theirs {
            theirs.clone()
        } else if path.name() == lock::NAME {
            seed(sides)
        } else if ours.blob.is_binary() || theirs.is_binary() {
            self.set_beside(path, ours, Kind::BothAdded);
            theirs.clone()
        } else {
            let pieces = text::differences(sides.ours, sides.theirs);
            self.join(path, &pieces, Kind::BothAdded)
        }
    }

    /// All of a file that the other side deleted, between markers.
    pub(super) fn whole(&mut self, path: &RelPath, content: &[u8], kind: Kind) -> Blob {
        let (ours, theirs) = match kind {
            Kind::DeletedLater => (content, &[][..]),
            _ => (&[][..], content),
        };
        let base = &[][..];
        self.join(path, &[Piece::Disputed(Sides { base, ours, theirs })], kind)
    }

    fn join(&mut self, path: &RelPath, pieces: &[Piece], kind: Kind) -> Blob {
        let mut out = Vec::with_capacity(pieces.iter().map(|piece| piece.clean().len()).sum());
        let mut marks = 0;
        for (index, piece) in pieces.iter().enumerate() {
            let Piece::Disputed(sides) = *piece else {
                out.extend_from_slice(piece.clean());
                continue;
            };
            if kind == Kind::BothChanged {
                if path.ends_with(".rs")
                    && let Some(both) = text::declarations(sides, &out)
                {
                    out.extend(both);
                    continue;
                }
                if let Some(settled) = self.precedents.settle(sides) {
                    self.merged.repeated.push(path.clone());
                    out.extend(settled);
                    continue;
                }
                let after = pieces.get(index + 1).map_or(&[][..], Piece::clean);
                let dispute = Dispute::new(&out, sides, after);
                self.merged.disputes.push((path.clone(), dispute));
            }
            marks += conflict::mark(&mut out, sides, self.labels);
        }
        if marks > 0 {
            self.merged.conflicts.push(Conflict {
                look_alikes: conflict::markers(&out).count().saturating_sub(marks),
                ..Conflict::new(path, kind)
            });
        }
        Blob::new(out)
    }
}

fn seed(sides: Sides<&[u8]>) -> Blob {
    let Sides { base, ours, theirs } = sides.map(Lock::parse);
    Blob::new(Lock::merge(&base, ours, theirs).to_string())
}
