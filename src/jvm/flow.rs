//! Basic blocks and the edges between them.
//!
//! A block lies wholly inside or outside each handler's range. A `jsr` leads both to its subroutine and to the
//! instruction after it, and `ret` leads nowhere, so that the callers of one subroutine do not mix their locals.

use std::ops::Range;

use smallvec::SmallVec;

use super::bytecode::{Code, HandlerId, Instruction, Pc};
use super::class_file::Malformed;
use crate::facts::{Id, IdVec, ids};

ids! {
    /// A basic block of one method.
    BlockId;
}

impl BlockId {
    pub(super) const ENTRY: BlockId = BlockId(0);
}

/// A class file can give each of 65,535 handlers nearly as many blocks.
const MAX_HANDLER_EDGES: usize = 1 << 24;

type Edges = SmallVec<BlockId, 4>;

#[derive(Clone, Default)]
pub(super) struct Block {
    /// Positions in the code's list of instructions.
    pub instructions: Range<usize>,
    pub successors: Edges,
    pub predecessors: Edges,
    /// The handlers that cover this block, in order, each with its block.
    pub handlers: Vec<(HandlerId, BlockId)>,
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
    starts
        .extend(code.handlers.iter().flat_map(|(_, handler)| [handler.range.start, handler.range.end, handler.target]));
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
    let covered = |range: &Range<Pc>| index_of(range.start)..index_of(range.end);
    let edges = code.handlers.iter().map(|(_, handler)| covered(&handler.range).len()).sum();
    Malformed::unless_within(edges, MAX_HANDLER_EDGES, "this method has more pairs of a block and its handler than")?;
    for (id, handler) in code.handlers.iter() {
        let target = block_at(handler.target)?;
        for covered in covered(&handler.range).map(BlockId::new) {
            blocks[covered].handlers.push((id, target));
            blocks[target].throwers.push(covered);
        }
    }
    Ok(blocks)
}

impl Block {
    /// The blocks that may run straight after this one.
    pub fn exits(&self) -> impl Iterator<Item = BlockId> {
        self.successors.iter().copied().chain(self.subroutine).chain(self.handlers.iter().map(|&(_, handler)| handler))
    }
}
