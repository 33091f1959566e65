//! Which calls a value comes from, as positions in the record of the running test or contract.
//!
//! A value can outlive that record: a constant is computed once for a file, and a test may store a result in it. So
//! origins are numbered across all the records, and those of an earlier one name nothing.

use super::Machine;
use super::value::Origins;

impl Machine<'_, '_> {
    /// The origin that stands for a position in the current record.
    pub(super) fn origin_at(&self, position: usize) -> Origins {
        Origins::one(self.first_origin + position)
    }

    /// The positions in the current record that these origins stand for.
    pub(super) fn positions_of(&self, origins: &Origins) -> Vec<usize> {
        origins.iter().filter_map(|origin| origin.checked_sub(self.first_origin)).collect()
    }

    /// Retires the origins given out so far. It is called before the record is taken away.
    pub(super) fn retire_origins(&mut self) {
        self.first_origin += self.calls.len().max(self.contract.pending.len());
    }
}
