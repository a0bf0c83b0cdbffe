//! Which lesson a lane takes next, so that each set of dependencies is compiled once.
//!
//! The first lane to need a set builds it and then offers a copy, and until then the others take
//! lessons with other sets. A lane with nothing built waits for the first offer, since most crates
//! are in every set. Otherwise a lane takes the lesson nearest to its last, which is the one that
//! rustc's incremental data fits best.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::lane::{Lane, Offer};
use crate::tree::Hash;

pub struct Queue {
    /// For each lesson, its set of dependencies, if it has any.
    sets: Vec<Option<Hash>>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    waiting: BTreeSet<usize>,
    building: HashSet<Hash>,
    offers: HashMap<Hash, Arc<Offer>>,
    first_offer: Option<Arc<Offer>>,
}

pub struct Task {
    pub index: usize,
    /// Dependencies to take in place of the lane's own.
    pub adopt: Option<Arc<Offer>>,
    /// The set that others may be waiting for. [`Queue::built`] must follow.
    pub builds: Option<Hash>,
}

impl Queue {
    pub fn new(sets: Vec<Option<Hash>>) -> Self {
        let state = State {
            waiting: (0..sets.len()).collect(),
            ..State::default()
        };
        Self {
            sets,
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set(&self, index: usize) -> Option<Hash> {
        self.sets[index]
    }

    /// Waits until there is a lesson for `lane`, or none is left.
    pub fn take(&self, lane: &Lane, position: usize) -> Option<Task> {
        let mut state = self.state();
        while !state.waiting.is_empty() {
            let may_build =
                !lane.is_bare() || state.first_offer.is_some() || state.building.is_empty();
            let is_open = |index: &&usize| {
                self.sets[**index].is_none_or(|set| {
                    lane.has(set) || (may_build && !state.building.contains(&set))
                })
            };
            let after = state.waiting.range(position..).find(is_open);
            let before = state.waiting.range(..position).rfind(is_open);
            let Some(&index) = after
                .into_iter()
                .chain(before)
                .min_by_key(|index| index.abs_diff(position))
            else {
                state = self
                    .changed
                    .wait(state)
                    .unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            state.waiting.remove(&index);
            let missing = self.sets[index].filter(|set| !lane.has(*set));
            let offer = missing.and_then(|set| state.offers.get(&set).cloned());
            let builds = missing.filter(|_| offer.is_none());
            state.building.extend(builds);
            let start = state
                .first_offer
                .clone()
                .filter(|_| builds.is_some() && lane.is_bare());
            return Some(Task {
                index,
                adopt: offer.or(start),
                builds,
            });
        }
        None
    }

    /// Whether any lesson that is left could use a copy of `set`.
    pub fn wants(&self, set: Hash) -> bool {
        let state = self.state();
        state
            .waiting
            .iter()
            .filter_map(|index| self.sets[*index])
            .any(|other| other == set || state.first_offer.is_none())
    }

    pub fn built(&self, set: Hash, offer: Option<Offer>) {
        let mut state = self.state();
        state.building.remove(&set);
        if let Some(offer) = offer.map(Arc::new) {
            state.first_offer.get_or_insert(offer.clone());
            state.offers.insert(set, offer);
        }
        // A copy takes disk space, so it goes once no lesson is left for it.
        let State {
            waiting, offers, ..
        } = &mut *state;
        offers.retain(|set, _| waiting.iter().any(|index| self.sets[*index] == Some(*set)));
        self.changed.notify_all();
    }

    /// Gives out no more lessons.
    pub fn close(&self) {
        self.state().waiting.clear();
        self.changed.notify_all();
    }
}
