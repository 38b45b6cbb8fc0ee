/// The part of a server's status that anyone may see.
pub(crate) struct Health {
    pub documents: usize,
    pub can_serve: bool,
    pub has_problem: bool,
}
