//! Which registers matter where. States that differ only in dead registers can merge, and registers
//! that never outlive a block can share a slot, which keeps frames small.

use fixedbitset::FixedBitSet;

use super::{Block, Exit, Function, Operand, Operation, Register};

pub fn analyse(function: &mut Function) {
    let mut live_in = vec![FixedBitSet::with_capacity(function.registers); function.blocks.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (id, block) in function.blocks.iter().enumerate().rev() {
            let (live, _) = walk_backwards(block, &live_in);
            changed |= live != live_in[id];
            live_in[id] = live;
        }
        changed &= !function.loops.is_empty();
    }
    for block in &mut function.blocks {
        let (_, mut needed) = walk_backwards(block, &live_in);
        block.instructions.retain(|_| needed.pop().expect("one answer for each instruction"));
    }
    compact(function, &live_in);
}

/// What is live on entry, and for each instruction from the last, whether it is needed.
fn walk_backwards(block: &Block, live_in: &[FixedBitSet]) -> (FixedBitSet, Vec<bool>) {
    let mut live = FixedBitSet::with_capacity(live_in[0].len());
    for &target in block.exit.targets() {
        live.union_with(&live_in[target]);
    }
    if let Exit::Call { results, .. } = &block.exit {
        results.iter().for_each(|(register, _)| live.remove(register.0 as usize));
    }
    let read = |live: &mut FixedBitSet, operands: &[Operand]| {
        for operand in operands {
            if let Operand::Register(register) = operand {
                live.insert(register.0 as usize);
            }
        }
    };
    read(&mut live, &block.exit_operands);
    let mut needed = Vec::with_capacity(block.instructions.len());
    for instruction in block.instructions.iter().rev() {
        let result = instruction.result.map(|register| register.0 as usize);
        let is_needed = !matches!(instruction.operation, Operation::Pure(_))
            || result.is_some_and(|register| live.contains(register));
        if is_needed {
            result.into_iter().for_each(|register| live.remove(register));
            read(&mut live, &instruction.operands);
        }
        needed.push(is_needed);
    }
    (live, needed)
}

fn compact(function: &mut Function, live_in: &[FixedBitSet]) {
    let mut lasting = FixedBitSet::with_capacity(function.registers);
    lasting.insert_range(..function.parameters.len());
    live_in.iter().for_each(|live| lasting.union_with(live));
    let mut slots: Vec<Option<Register>> = vec![None; function.registers];
    for (slot, register) in lasting.ones().enumerate() {
        slots[register] = Some(Register(slot as u32));
    }
    let first_temporary = lasting.count_ones(..) as u32;
    function.registers = first_temporary as usize;

    for (block, live) in function.blocks.iter_mut().zip(live_in) {
        block.live = live.ones().filter_map(|register| slots[register]).collect();
        let mut temporaries: Vec<usize> = Vec::new();
        let mut rename = |register: &mut Register| {
            let old = register.0 as usize;
            *register = *slots[old].get_or_insert_with(|| {
                temporaries.push(old);
                Register(first_temporary + temporaries.len() as u32 - 1)
            });
        };
        let operands = (block.instructions.iter_mut().flat_map(|each| &mut each.operands))
            .chain(&mut block.exit_operands);
        for operand in operands {
            if let Operand::Register(register) = operand {
                rename(register);
            }
        }
        block.instructions.iter_mut().filter_map(|each| each.result.as_mut()).for_each(&mut rename);
        if let Exit::Call { results, .. } = &mut block.exit {
            results.iter_mut().for_each(|(register, _)| rename(register));
        }
        function.registers = function.registers.max(first_temporary as usize + temporaries.len());
        temporaries.into_iter().for_each(|old| slots[old] = None);
    }
}
