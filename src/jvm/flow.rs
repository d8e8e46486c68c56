//! Basic blocks and the edges between them.
//!
//! A block lies wholly inside or outside each handler's range. A `jsr` leads both to its subroutine and to the
//! instruction after it, and `ret` leads nowhere, so that the callers of one subroutine do not mix their locals.

use std::ops::Range;

use smallvec::SmallVec;

use super::bytecode::{Code, Instruction, Pc};
use super::class_file::Malformed;
use crate::facts::{Id, IdVec, ids};

ids! {
    /// A basic block of one method.
    BlockId;
}

impl BlockId {
    pub(super) const ENTRY: BlockId = BlockId(0);
}

type Edges = SmallVec<[BlockId; 4]>;

#[derive(Clone, Default)]
pub(super) struct Block {
    /// Positions in the code's list of instructions.
    pub instructions: Range<usize>,
    pub successors: Edges,
    pub predecessors: Edges,
    /// The handlers that cover this block, in order: a position in the code's table, and the handler's block.
    pub handlers: Vec<(usize, BlockId)>,
    /// The blocks that this one is a handler of.
    pub throwers: Vec<BlockId>,
    /// The subroutine that the block's last instruction calls.
    pub subroutine: Option<BlockId>,
}

pub(super) fn blocks(code: &Code<'_>) -> Result<IdVec<BlockId, Block>, Malformed> {
    if code.instructions.is_empty() {
        return Err(Malformed::new("a method has no code"));
    }
    let pc_of = |position: usize| code.instructions.get(position).map_or(code.length, |&(pc, _)| pc);
    let mut starts = vec![0, code.length];
    starts.extend(code.handlers.iter().flat_map(|handler| [handler.range.start, handler.range.end, handler.target]));
    for (position, (_, instruction)) in code.instructions.iter().enumerate() {
        let (targets, goes_on) = instruction.exits();
        if !goes_on || !targets.is_empty() {
            starts.extend(targets.iter().copied().chain([pc_of(position + 1)]));
        }
    }
    starts.sort_unstable();
    starts.dedup();

    let position_of = |pc: Pc| code.instructions.partition_point(|instruction| instruction.0 < pc);
    let astray = || Malformed::new("a jump or handler leads to no instruction");
    if starts.iter().any(|&start| pc_of(position_of(start)) != start) {
        return Err(astray());
    }
    let index_of = |pc: Pc| starts.partition_point(|&start| start < pc);
    let block_at = |pc: Pc| if pc < code.length { Ok(BlockId::new(index_of(pc))) } else { Err(astray()) };

    let mut blocks = IdVec::filled(Block::default(), starts.len() - 1);
    for (index, bounds) in starts.windows(2).enumerate() {
        let id = BlockId::new(index);
        let instructions = position_of(bounds[0])..position_of(bounds[1]);
        let last = &code.instructions[instructions.end - 1].1;
        let (mut targets, goes_on) = last.exits();
        if let Instruction::Jsr(subroutine) = last {
            let subroutine = block_at(*subroutine)?;
            blocks[id].subroutine = Some(subroutine);
            blocks[subroutine].predecessors.push(id);
            targets = &[];
        }
        // Dead code may run off the end, and so may a subroutine's call that never returns.
        let next = (goes_on && bounds[1] < code.length).then_some(bounds[1]);
        let mut successors = targets.iter().copied().chain(next).map(block_at).collect::<Result<Edges, _>>()?;
        successors.sort_unstable();
        successors.dedup();
        successors.iter().for_each(|&successor| blocks[successor].predecessors.push(id));
        blocks[id].instructions = instructions;
        blocks[id].successors = successors;
    }
    for (position, handler) in code.handlers.iter().enumerate() {
        let target = block_at(handler.target)?;
        for covered in (index_of(handler.range.start)..index_of(handler.range.end)).map(BlockId::new) {
            blocks[covered].handlers.push((position, target));
            blocks[target].throwers.push(covered);
        }
    }
    Ok(blocks)
}

/// The blocks that may run after `start`, and itself.
pub(super) fn reachable_from(blocks: &IdVec<BlockId, Block>, start: BlockId) -> Vec<BlockId> {
    let mut is_seen = IdVec::filled(false, blocks.len());
    let (mut reached, mut pending) = (Vec::new(), vec![start]);
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_seen[id], true) {
            let block = &blocks[id];
            pending.extend(block.successors.iter().chain(&block.subroutine));
            pending.extend(block.handlers.iter().map(|&(_, handler)| handler));
            reached.push(id);
        }
    }
    reached
}
