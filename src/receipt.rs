//! A stored pass, and when it still counts.

use serde::{Deserialize, Serialize};

use crate::check::{Report, Status};
use crate::tree::Hash;

/// How long a pass holds when new versions of dependencies could undo it.
const UNLOCKED_SECONDS: u64 = 24 * 60 * 60;

#[derive(Serialize, Deserialize)]
struct Receipt {
    /// Seconds since 1970.
    issued: u64,
    report: Report,
    /// Ties the rest to its key, so a damaged or misplaced file is no pass.
    seal: Hash,
}

fn seal(key: Hash, issued: u64, report: &Report) -> Hash {
    Hash::of_value(&(key, issued, report))
}

/// The file to store under `key`. Only a pass gets one: a failure may be the network's or the clock's.
pub fn issue(key: Hash, report: &Report, now: u64) -> Option<Vec<u8>> {
    let receipt = (report.status() == Status::Passed).then(|| Receipt {
        issued: now,
        seal: seal(key, now, report),
        report: report.clone(),
    })?;
    serde_json::to_vec(&receipt).ok()
}

pub fn redeem(key: Hash, stored: &[u8], now: u64, unlocked: bool) -> Option<Report> {
    let Receipt {
        issued,
        report,
        seal: found,
    } = serde_json::from_slice(stored).ok()?;
    let expired = unlocked && now.abs_diff(issued) > UNLOCKED_SECONDS;
    (found == seal(key, issued, &report) && !expired).then_some(Report {
        cached: true,
        ..report
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::Outcome;

    #[test]
    fn only_an_unlocked_pass_expires() {
        let key = Hash::of("lesson");
        let mut report = Report::not_run(&[]);
        report.outcomes.push(Outcome {
            status: Status::Passed,
            ..Outcome::NOT_RUN
        });
        let stored = issue(key, &report, 1000).unwrap();
        let counts = |age: u64, unlocked| redeem(key, &stored, 1000 + age, unlocked).is_some();
        assert!(counts(86_400, true));
        assert!(!counts(86_401, true));
        assert!(counts(10_000_000, false));
        assert!(redeem(Hash::of("another"), &stored, 1000, false).is_none());
    }
}
