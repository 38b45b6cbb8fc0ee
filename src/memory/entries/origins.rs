//! Where a fact was read from, which decides where it must be copied to.

bitflags::bitflags! {
    /// The kinds of file in which an entry, a retraction or any other fact has been seen.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Origins: u8 {
        /// The journal that this project's writes go to.
        const JOURNAL = 1;
        /// The project's journal, on a line that is marked `shared`.
        const MEANT_FOR_SHARING = 1 << 1;
        const SHARED_FILE = 1 << 2;
        /// The journal in the working tree that a team used to commit.
        const COMMITTED_JOURNAL = 1 << 3;
        const PERSONAL = 1 << 4;
        /// The journal of a project that is now absent from the working tree. Its entries also have [`Self::JOURNAL`].
        const ABSENT_PROJECT = 1 << 5;
    }
}

impl Origins {
    /// Whether every copy is in the working tree, where a git command could remove it.
    pub fn is_only_in_working_tree(self) -> bool {
        self.intersects(Self::SHARED_FILE | Self::COMMITTED_JOURNAL) && !self.contains(Self::JOURNAL)
    }

    pub fn is_shared(self) -> bool {
        self.intersects(Self::MEANT_FOR_SHARING | Self::SHARED_FILE)
    }

    /// Whether other clones may have the entry, so that its correction or retraction must be shared too.
    pub fn may_be_in_other_clones(self) -> bool {
        self.is_shared() || self.contains(Self::COMMITTED_JOURNAL)
    }

    pub fn awaits_sharing(self) -> bool {
        self.contains(Self::MEANT_FOR_SHARING) && !self.contains(Self::SHARED_FILE)
    }
}
