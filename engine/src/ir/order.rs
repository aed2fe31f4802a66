//! Puts blocks in the order in which states should run so that they meet: every edge goes forward,
//! except for one at the end of each loop, and a loop's blocks stay together.

use std::ops::RangeInclusive;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::{Block, BlockId, Exit};

/// The blocks in their new order, and those of each loop.
pub fn arrange(blocks: Vec<Block>) -> (Vec<Block>, Vec<RangeInclusive<BlockId>>) {
    let all: Vec<BlockId> = (0..blocks.len()).collect();
    let mut arrangement = Arrangement { blocks, order: Vec::new(), loops: 0 };
    arrangement.place(&all);
    let Arrangement { blocks, mut order, loops } = arrangement;
    // A landing pad that nothing leads to may have been put before the entry.
    order.sort_by_key(|&id| id != 0);

    let mut position = vec![0; blocks.len()];
    for (new, &old) in order.iter().enumerate() {
        position[old] = new;
    }
    let mut numbered: Vec<(BlockId, Block)> = position.iter().copied().zip(blocks).collect();
    numbered.sort_by_key(|(new, _)| *new);
    let mut blocks: Vec<Block> = numbered.into_iter().map(|(_, block)| block).collect();
    for id in (0..blocks.len()).rev() {
        for target in blocks[id].exit.targets_mut() {
            *target = position[*target];
        }
        blocks[id].is_doomed = match &blocks[id].exit {
            Exit::Return | Exit::Repeat { .. } => false,
            exit => exit.targets().iter().all(|&target| blocks[target].is_doomed),
        };
    }
    let mut loops = vec![0..=0; loops];
    for latch in 0..blocks.len() {
        if let Exit::Repeat { head, number, .. } = blocks[latch].exit {
            let mut targets = blocks[head..latch].iter().flat_map(|block| block.exit.targets());
            let is_endless = targets.all(|&target| target <= latch || blocks[target].is_doomed);
            blocks[latch].exit = Exit::Repeat { head, number, is_endless };
            loops[number] = head..=latch;
        }
    }
    (blocks, loops)
}

struct Arrangement {
    blocks: Vec<Block>,
    order: Vec<BlockId>,
    loops: usize,
}

impl Arrangement {
    /// Places a set of blocks, given in ascending order.
    fn place(&mut self, members: &[BlockId]) {
        let mut graph = DiGraphMap::<BlockId, ()>::new();
        for &id in members {
            graph.add_node(id);
        }
        for &id in members {
            for &target in self.blocks[id].exit.targets() {
                if graph.contains_node(target) {
                    graph.add_edge(id, target, ());
                }
            }
        }
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            match component[..] {
                [id] if !graph.contains_edge(id, id) => self.order.push(id),
                _ => {
                    component.sort_unstable();
                    self.place_loop(&component);
                }
            }
        }
    }

    /// Lowering numbers blocks in reverse postorder, so a natural loop's head is its first block.
    /// Any block will do for a loop with several entries.
    fn place_loop(&mut self, members: &[BlockId]) {
        let (head, latch, number) = (members[0], self.blocks.len(), self.loops);
        self.loops += 1;
        let mut origin = self.blocks[head].exit_origin;
        for &id in members {
            let block = &mut self.blocks[id];
            for target in block.exit.targets_mut().iter_mut().filter(|target| **target == head) {
                (*target, origin) = (latch, block.exit_origin);
            }
        }
        self.blocks[head].heads_loop = Some(number);
        self.blocks.push(Block {
            exit: Exit::Repeat { head, number, is_endless: false },
            ..Block::new(origin)
        });
        self.place(members);
        self.order.push(latch);
    }
}
