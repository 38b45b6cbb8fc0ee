//! Random writes, kills and git commands over two clones and a worktree, against a plain model.

use std::{collections::BTreeSet, time::Duration};

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{checkout::Tree, support::*};

/// Which clone each working tree belongs to. The last tree is a linked worktree of the first.
const CLONE_OF: [usize; 3] = [0, 1, 0];
const WORKTREE: usize = 2;

/// What one clone must know, whatever git does to its working trees.
#[derive(Default)]
struct Knowledge {
    kept: BTreeSet<String>,
    /// Forgotten or superseded.
    dead: BTreeSet<String>,
    /// Each successor that it has heard of, with what that supersedes.
    corrections: BTreeSet<(String, String)>,
}

struct World<'a> {
    trees: [Tree<'a>; 3],
    servers: [Server; 3],
    clones: [Knowledge; 2],
    random: u64,
    texts: usize,
    branches: usize,
    acknowledged: usize,
    kills: usize,
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

impl<'a> World<'a> {
    fn new(project: &'a Project, seed: u64) -> Self {
        project.team_checkout("start").git("tag set-up");
        let origin = project.tree("origin");
        origin.git("clone --bare ../start .");
        let [first, second] = ["first", "second"].map(|name| origin.clone_to(name));
        first.git("worktree add ../linked");
        let trees = [first, second, project.tree("linked")];
        Self {
            servers: trees.each_ref().map(Tree::serve),
            trees,
            clones: Default::default(),
            random: seed,
            texts: 0,
            branches: 0,
            acknowledged: 0,
            kills: 0,
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 33) as usize % bound
    }

    fn step(&mut self) {
        let tree = self.below(3);
        match self.below(20) {
            0..13 => self.write(tree),
            13 => drop(self.trees[tree].run(&["memory", "share"])),
            14 => drop(self.trees[tree].run(&["compact"])),
            _ => self.run_git(tree),
        }
        self.check(tree);
    }

    fn write(&mut self, tree: usize) {
        let live = self.servers[tree].live_entries();
        let old = (!live.is_empty()).then(|| &live[self.below(live.len())]);
        self.texts += 1;
        let text = format!("Fact {}.", self.texts);
        let (tool, arguments) = match (self.below(10), old) {
            (0..2, Some(old)) => ("forget", json!({"id": old["id"]})),
            (2..4, Some(old)) => ("booboo_remember", json!({"text": text, "supersedes": old["id"]})),
            (4, Some(old)) => ("booboo_remember", json!({"text": old["text"], "pin": old["pinned"] != true})),
            _ => ("booboo_remember", json!({"text": text})),
        };
        let saved = if self.below(25) == 0 {
            self.kill_during(tree, tool, &arguments)
        } else {
            self.acknowledged += 1;
            Some(self.servers[tree].call(tool, arguments.clone())["node"]["id"].clone())
        };
        let Some(id) = saved else { return };
        let clone = &mut self.clones[CLONE_OF[tree]];
        clone.kept.extend(string(&id));
        clone.dead.extend([&arguments["id"], &arguments["supersedes"]].into_iter().filter_map(string));
        clone.corrections.extend(string(&id).zip(string(&arguments["supersedes"])));
    }

    /// A write that is not acknowledged may or may not have happened. Gives its entry's id if it has.
    fn kill_during(&mut self, tree: usize, tool: &str, arguments: &Value) -> Option<Value> {
        self.kills += 1;
        self.servers[tree].send("tools/call", json!({"name": tool, "arguments": arguments}));
        std::thread::sleep(Duration::from_micros(self.below(8000) as u64));
        self.servers[tree].process.0.kill().unwrap();
        self.servers[tree] = self.trees[tree].serve();
        let mut live = self.servers[tree].live_entries().into_iter();
        if tool == "forget" {
            return live.all(|entry| entry["id"] != arguments["id"]).then_some(Value::Null);
        }
        let is_as_asked = |entry: &Value| arguments["pin"].as_bool().is_none_or(|pin| (entry["pinned"] == true) == pin);
        live.find(|entry| entry["text"] == arguments["text"] && is_as_asked(entry)).map(|entry| entry["id"].clone())
    }

    /// Every command must succeed.
    fn run_git(&mut self, place: usize) {
        let tree = self.trees[place].clone();
        let git = |words: &str| drop(tree.git(words));
        match self.below(14) {
            0 | 1 => tree.commit(),
            2..5 => self.push(place),
            5 => git("pull --no-rebase --no-edit origin main"),
            6 => {
                tree.commit();
                git("pull --rebase origin main");
            }
            7 => git("reset --hard"),
            8 => git("clean -fdx"),
            9 if tree.git("stash list").is_empty() => git("stash -u"),
            9 => git("stash pop"),
            10 => {
                self.branches += 1;
                git(&format!("switch -c branch{} set-up", self.branches));
            }
            11 if tree.git("rev-list set-up..HEAD").lines().count() > 0 => git("reset --hard HEAD~1"),
            12 => git(&format!("merge --no-edit {}", self.trees[place].git("rev-list --branches -1").trim())),
            _ => {
                self.trees[0].git("worktree remove --force ../linked");
                self.trees[0].git("worktree add --detach ../linked");
                self.servers[WORKTREE] = self.trees[WORKTREE].serve();
                self.check(WORKTREE);
            }
        }
    }

    fn push(&mut self, place: usize) {
        self.trees[place].commit();
        self.trees[place].git("pull --no-rebase --no-edit origin main");
        self.trees[place].git("push origin HEAD:main");
    }

    fn check(&mut self, tree: usize) {
        let clone = &mut self.clones[CLONE_OF[tree]];
        let files = self.trees[tree].shared_files();
        let lines: Vec<Value> = files.iter().map(|(_, text)| serde_json::from_str(text).unwrap()).collect();
        let on_branch: BTreeSet<_> = lines.iter().filter_map(|line| string(&line["node"]["id"])).collect();
        for line in &lines {
            clone.dead.extend([&line["forget"], &line["supersedes"]].into_iter().filter_map(string));
            let successor = string(&line["node"]["id"]).or_else(|| string(&line["by"]));
            if let Some((new, old)) = successor.zip(string(&line["supersedes"]))
                && clone.corrections.insert((new.clone(), old))
                && on_branch.contains(&new)
            {
                clone.kept.insert(new);
            }
        }
        let expected = &(&clone.kept | &on_branch) - &clone.dead;
        assert_eq!(live_ids(&mut self.servers[tree]), expected, "in tree {tree}");
    }

    /// Once both clones have shared and pushed, a new one has every memory that nobody has forgotten or corrected.
    fn check_a_new_clone(&mut self) {
        for tree in [0, 1] {
            self.trees[tree].run(&["memory", "share"]);
            self.push(tree);
        }
        let [first, second] = &self.clones;
        let new = self.trees[0].project.tree("origin").clone_to("new");
        assert_eq!(live_ids(&mut new.serve()), &(&first.kept | &second.kept) - &(&first.dead | &second.dead));
    }
}

fn live_ids(server: &mut Server) -> BTreeSet<String> {
    ids(&server.live_entries().into()).into_iter().collect()
}

/// Gives how many writes were acknowledged, and how many were cut short by a kill.
fn run(seed: u64, writes: usize) -> [usize; 2] {
    let project = Project::new();
    let mut world = World::new(&project, seed);
    while world.acknowledged < writes {
        world.step();
    }
    world.check_a_new_clone();
    [world.acknowledged, world.kills]
}

#[test]
fn no_git_command_loses_or_revives_a_memory_or_fails() {
    for seed in 0..2 {
        run(seed, 100);
    }
}

#[test]
#[ignore = "takes minutes"]
fn nor_in_ten_thousand_writes() {
    let runs = (100..200_u64).into_par_iter().map(|seed| run(seed, 100));
    let [writes, kills] = runs.reduce(|| [0, 0], |sum, new| [sum[0] + new[0], sum[1] + new[1]]);
    println!("{writes} acknowledged writes and {kills} kills");
}
