//! The objects that are live on one path. Paths share each object until one of them writes to it.

mod array;
mod contents;
mod digits;
mod indexed;
mod layer;
mod merge;

#[cfg(test)]
mod tests;

use std::cell::OnceCell;
use std::rc::Rc;

pub use array::Array;
pub use contents::Contents;
pub use merge::is_pointer;

use crate::term::{ObjectId, Term};

#[derive(Clone)]
pub struct Object {
    pub size: Term,
    pub contents: Contents,
    shape: OnceCell<u64>,
}

impl Object {
    pub fn new(size: Term, contents: Contents) -> Self {
        Self { size, contents, shape: OnceCell::new() }
    }
}

type Slot = (ObjectId, Rc<Object>);

/// Both lists are sorted. A freed object is simply absent.
#[derive(Clone, Default)]
pub struct Memory {
    stack: Vec<Slot>,
    /// The heap, and the statics that this path has written.
    lasting: Vec<Slot>,
}

fn find(slots: &[Slot], id: ObjectId) -> Result<usize, usize> {
    slots.binary_search_by_key(&id, |slot| slot.0)
}

fn insert(slots: &mut Vec<Slot>, id: ObjectId, object: Rc<Object>) {
    match find(slots, id) {
        Ok(at) => slots[at].1 = object,
        Err(at) => slots.insert(at, (id, object)),
    }
}

impl Memory {
    fn objects(&self) -> impl Iterator<Item = &Slot> {
        self.stack.iter().chain(&self.lasting)
    }

    #[inline]
    pub fn get(&self, id: ObjectId) -> Option<&Rc<Object>> {
        [&self.stack, &self.lasting]
            .into_iter()
            .find_map(|slots| Some(&slots[find(slots, id).ok()?].1))
    }

    #[inline]
    pub fn contents_mut(&mut self, id: ObjectId) -> Option<&mut Contents> {
        let in_list = |slots: &[Slot]| find(slots, id).ok();
        let slot = match in_list(&self.stack) {
            Some(at) => &mut self.stack[at],
            None => in_list(&self.lasting).map(|at| &mut self.lasting[at])?,
        };
        let object = Rc::make_mut(&mut slot.1);
        object.shape.take();
        Some(&mut object.contents)
    }

    pub fn push_local(&mut self, id: ObjectId, size: u64) {
        insert(
            &mut self.stack,
            id,
            Rc::new(Object::new(Term::word(size), Contents::uninitialised())),
        );
    }

    pub fn insert_lasting(&mut self, id: ObjectId, object: Rc<Object>) {
        insert(&mut self.lasting, id, object);
    }

    pub fn remove(&mut self, id: ObjectId) {
        if let Ok(at) = find(&self.stack, id) {
            self.stack.remove(at);
        } else if let Ok(at) = find(&self.lasting, id) {
            self.lasting.remove(at);
        }
    }

    pub fn stack_height(&self) -> usize {
        self.stack.len()
    }

    /// Ends the lives of a returning function's locals, which are the newest.
    pub fn pop_locals(&mut self, height: usize) {
        self.stack.truncate(height);
    }

    pub fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.objects().map(|slot| slot.0)
    }
}
