//! What each site locks, from one pass over the method with a stack of expressions.
//!
//! Where two paths join, whatever they might disagree on is forgotten. So a name is right or absent.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::code::{Code, Member, Signature, slots};
use super::instruction::Operation;
use super::model::{Kind, Locked, LockedKind};
use crate::classes::class_file::{ClassFileError, ConstantPool, Result, pool};
use crate::shape::type_name_of_descriptor;

/// A longer expression is not plain.
const MAX_TEXT: usize = 300;
const STRING: u8 = 8;

type Expression = Option<Rc<Locked>>;

/// A site that an instruction makes.
pub(super) struct Use {
    pub(super) index: usize,
    pub(super) kind: Kind,
    pub(super) locked: Option<Locked>,
}

struct Frame<'a> {
    code: &'a Code,
    pool: &'a ConstantPool<'a>,
    /// The top of the operand stack, in slots. What lies below it is unknown.
    stack: Vec<Expression>,
    /// What was stored since the last join.
    recent: HashMap<u16, Expression>,
    /// The variables that get one value in the whole method, once it is known.
    constant: HashMap<u16, Expression>,
    /// How often each variable is given a value, as a parameter or by a store.
    assignments: HashMap<u16, u32>,
    /// The number of the parameter in each slot, from 1.
    parameters: HashMap<u16, usize>,
}

pub(super) fn uses(code: &Code, pool: &ConstantPool, signature: &Signature, is_static: bool) -> Result<Vec<Use>> {
    let mut frame = Frame::new(code, pool, signature, is_static);
    let mut joins: HashSet<u32> = code.handlers.iter().map(|handler| handler.target).collect();
    for instruction in &code.instructions {
        if let Operation::Jump { targets, .. } = &instruction.operation {
            joins.extend(targets);
        }
    }
    let mut uses = Vec::new();
    for (index, instruction) in code.instructions.iter().enumerate() {
        if joins.contains(&instruction.offset) {
            frame.forget();
        }
        if let Some((kind, object)) = frame.step(&instruction.operation, instruction.offset)? {
            uses.push(Use { index, kind, locked: object.map(Rc::unwrap_or_clone) });
        }
    }
    Ok(uses)
}

/// These methods of `Object` are final, so the name and descriptor tell them in any class.
pub(super) fn call_kind(method: &Member) -> Option<Kind> {
    match (&*method.name, &*method.descriptor) {
        ("wait", "()V" | "(J)V" | "(JI)V") => Some(Kind::Wait),
        ("notify", "()V") => Some(Kind::Notify),
        ("notifyAll", "()V") => Some(Kind::NotifyAll),
        _ => None,
    }
}

fn expression(kind: LockedKind, text: String) -> Expression {
    (text.len() <= MAX_TEXT).then(|| Rc::new(Locked { kind, text }))
}

/// `(...)` stands for an object that is not known.
fn text_of(object: &Expression) -> &str {
    object.as_ref().map_or("(...)", |object| &object.text)
}

impl<'a> Frame<'a> {
    fn new(code: &'a Code, pool: &'a ConstantPool<'a>, signature: &Signature, is_static: bool) -> Self {
        let (mut parameters, mut slot) = (HashMap::default(), u16::from(!is_static));
        for (place, parameter) in signature.parameters.iter().enumerate() {
            parameters.insert(slot, place + 1);
            slot = slot.saturating_add(slots(parameter) as u16);
        }
        let mut assignments: HashMap<u16, u32> = (0..slot).map(|slot| (slot, 1)).collect();
        for instruction in &code.instructions {
            if let Operation::Store { variable, .. } = instruction.operation {
                *assignments.entry(variable).or_default() += 1;
            }
        }
        let this = (!is_static && assignments[&0] == 1).then(|| (0, expression(LockedKind::This, "this".to_owned())));
        let (stack, recent, constant) = (Vec::new(), HashMap::default(), this.into_iter().collect());
        Self { code, pool, stack, recent, constant, assignments, parameters }
    }

    fn forget(&mut self) {
        self.stack.clear();
        self.recent = HashMap::default();
    }

    /// Pops `count` slots, and returns the deepest.
    fn pop(&mut self, count: usize) -> Expression {
        let start = self.stack.len().checked_sub(count);
        self.stack.drain(start.unwrap_or(0)..).next().flatten().filter(|_| start.is_some())
    }

    fn push(&mut self, count: usize, value: Expression) {
        self.stack.extend(std::iter::repeat_n(value, count));
    }

    /// The top `count` slots, with unknown ones added below if need be.
    fn top(&mut self, count: usize) -> &mut [Expression] {
        let missing = count.saturating_sub(self.stack.len());
        self.stack.splice(..0, std::iter::repeat_n(None, missing));
        let start = self.stack.len() - count;
        &mut self.stack[start..]
    }

    /// Runs one instruction, and returns the site that it is, if any.
    fn step(&mut self, operation: &Operation, offset: u32) -> Result<Option<(Kind, Expression)>> {
        let (pushes, value) = match *operation {
            Operation::Enter => return Ok(Some((Kind::Block, self.pop(1)))),
            Operation::Invoke { constant, has_receiver } => return self.invoke(constant, has_receiver),
            Operation::Exit => (0, self.pop(1)),
            Operation::Other { pops, pushes } => (pushes.into(), self.pop(pops.into()).and(None)),
            Operation::Jump { pops, falls_through: true, .. } => (0, self.pop(pops.into())),
            Operation::Jump { .. } => {
                self.forget();
                (0, None)
            }
            Operation::Constant(index) => (1, self.literal(index)?),
            Operation::New(class) => (1, expression(LockedKind::New, format!("new {}", self.pool.class_name(class)?))),
            Operation::LoadReference(variable) => (1, self.variable(variable, offset)?),
            Operation::LoadElement => (1, expression(LockedKind::Element, format!("{}[...]", text_of(&self.pop(2))))),
            Operation::Store { variable, slots } => {
                let value = self.pop(slots.into());
                if self.assignments[&variable] == 1 { &mut self.constant } else { &mut self.recent }
                    .insert(variable, value);
                (0, None)
            }
            Operation::Duplicate { slots, under } => {
                let copy = self.top(slots.into()).to_vec();
                self.top((slots + under).into());
                self.stack.extend(copy);
                self.top((2 * slots + under).into()).rotate_right(slots.into());
                (0, None)
            }
            Operation::Swap => {
                self.top(2).reverse();
                (0, None)
            }
            Operation::Field { constant, is_static, is_read } => {
                let field = Member::read(self.pool, constant)?;
                let size = slots(&field.descriptor);
                self.pop(if is_read { 0 } else { size });
                let owner = self.owner(&field, !is_static)?;
                let kind = if is_static { LockedKind::StaticField } else { LockedKind::Field };
                (if is_read { size } else { 0 }, expression(kind, format!("{}.{}", text_of(&owner), field.name)))
            }
        };
        self.push(pushes, value);
        Ok(None)
    }

    /// Pops the object that has `member`; for a static one, gives its class's name.
    fn owner(&mut self, member: &Member, has_receiver: bool) -> Result<Expression> {
        Ok(match member.class {
            _ if has_receiver => self.pop(1),
            Some(class) => expression(LockedKind::Class, self.pool.class_name(class)?),
            None => None,
        })
    }

    fn invoke(&mut self, index: u16, has_receiver: bool) -> Result<Option<(Kind, Expression)>> {
        let method = Member::read(self.pool, index)?;
        let signature = Signature::parse(&method.descriptor);
        let signature = signature.ok_or(ClassFileError::BadConstant { index, expected: "a method" })?;
        self.pop(signature.parameters.iter().map(|parameter| slots(parameter)).sum());
        let owner = self.owner(&method, has_receiver)?;
        let arguments = if signature.parameters.is_empty() { "" } else { "..." };
        let call = expression(LockedKind::Call, format!("{}.{}({arguments})", text_of(&owner), method.name));
        self.push(slots(signature.result), call.filter(|_| method.class.is_some()));
        Ok(call_kind(&method).filter(|_| has_receiver).map(|kind| (kind, owner)))
    }

    fn literal(&self, index: u16) -> Result<Expression> {
        Ok(match self.pool.entry(index) {
            Some((pool::CLASS, _)) => {
                let name = self.pool.class_name(index)?;
                let array = name.starts_with('[').then(|| type_name_of_descriptor(&name)).flatten();
                expression(LockedKind::Class, format!("{}.class", array.unwrap_or(name)))
            }
            Some((STRING, mut body)) => expression(LockedKind::String, format!("\"{}\"", self.pool.text(body.u16()?)?)),
            _ => None,
        })
    }

    /// What a variable holds, where that is known; else its name.
    fn variable(&self, slot: u16, offset: u32) -> Result<Expression> {
        if let Some(Some(value)) = self.recent.get(&slot).or(self.constant.get(&slot)) {
            return Ok(Some(Rc::clone(value)));
        }
        let name = match (self.code.variable_name(slot, offset), self.parameters.get(&slot)) {
            (Some(name), _) => self.pool.text(name)?.into_owned(),
            (None, Some(number)) if self.assignments[&slot] == 1 => format!("(parameter {number})"),
            (None, _) => format!("(local {slot})"),
        };
        Ok(expression(LockedKind::Variable, name))
    }
}
