/// What anyone may know of a server.
pub(crate) struct Health {
    pub documents: usize,
    pub can_serve: bool,
    pub has_problem: bool,
}
