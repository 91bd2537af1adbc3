//! The scenario language, read a line at a time.

use std::collections::HashMap;
use std::ops::Range;

use super::error::{Problem, ScenarioError};
use super::scenario::{Act, Action, Names, Step};
use crate::lock::{ObjectId, ThreadId};
use crate::suggest;
use crate::vm::VmSpec;

pub const MAX_THREADS: usize = 1_000;
/// In bytes.
pub const MAX_TEXT: usize = 64 << 20;
const MAX_OBJECTS: usize = 100_000;
const MAX_STEPS: usize = 1_000_000;
const MAX_NAME: usize = 200;
/// How much of a bad line a message repeats.
const QUOTED: usize = 60;

/// Each step that starts with a keyword, in the form that a message suggests.
const FORMS: [&str; 6] = ["new NAME CLASS", "show OBJECT", "gc", "deflate", "sleep MILLISECONDS", "vm RELEASE FLAGS"];

#[derive(Default)]
pub struct Parser {
    pub names: Names,
    /// What the `vm` line names, and its number.
    pub vm: Option<(VmSpec, usize)>,
    threads: HashMap<String, ThreadId>,
    classes: HashMap<String, usize>,
    singles: HashMap<String, usize>,
    arrays: HashMap<String, Range<usize>>,
    line: usize,
    steps: usize,
    has_acted: bool,
}

impl Parser {
    /// Reads the next lines of the scenario. A line that is refused declares nothing.
    pub fn read(&mut self, text: &str) -> Result<Vec<Step>, ScenarioError> {
        let mut steps = Vec::new();
        for line in text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')) {
            self.line += 1;
            self.read_line(line, &mut steps).map_err(|problem| ScenarioError { line: self.line, problem })?;
        }
        Ok(steps)
    }

    fn read_line(&mut self, text: &str, steps: &mut Vec<Step>) -> Result<(), Problem> {
        let (code, comment) = text.split_once('#').map_or((text, None), |(code, comment)| (code, Some(comment)));
        // No step has more than three words, and one more shows that there are too many.
        let words: Vec<&str> = code.split_whitespace().take(4).collect();
        let keyword = words.first().map(|word| word.to_lowercase()).unwrap_or_default();
        let acts = match (keyword.as_str(), words.as_slice()) {
            (_, []) => return comment.map_or(Ok(()), |comment| self.add(steps, [Act::Remark(comment.trim().into())])),
            _ if code.contains(['\0', char::REPLACEMENT_CHARACTER]) => return Err(Problem::NotText),
            ("vm", [word, _, ..]) => return self.name_vm(&code.trim()[word.len()..]),
            ("new", [_, object, class]) => self.declare(object, class)?,
            ("show", [_, objects]) => self.look_up(objects)?.map(|object| Act::Show(ObjectId(object))).collect(),
            ("gc", [_]) => vec![Act::Collect],
            ("deflate", [_]) => vec![Act::Deflate],
            ("sleep", [_, time]) => {
                vec![Act::Sleep(number(time).ok_or_else(|| Problem::BadTime(quoted(time)))? as u64)]
            }
            (_, [thread, verb]) if verb.eq_ignore_ascii_case("exit") => {
                self.by_thread(thread, 1, |id| vec![Act::Exit(id)])?
            }
            (_, [thread, verb, objects]) if !actions(verb).is_empty() => {
                let (actions, objects) = (actions(verb), self.look_up(objects)?);
                self.by_thread(thread, actions.len() * objects.len(), |id| {
                    objects
                        .flat_map(|at| actions.iter().map(move |&action| Act::On(id, action, ObjectId(at))))
                        .collect()
                })?
            }
            _ => return Err(diagnose(code.trim(), &keyword, &words)),
        };
        let first = steps.len();
        self.add(steps, acts)?;
        if words.get(1).is_some_and(|verb| verb.eq_ignore_ascii_case("sync")) {
            steps[first..]
                .iter_mut()
                .for_each(|step| step.opens_sync = matches!(step.act, Act::On(_, Action::Lock, _)));
        }
        self.has_acted = true;
        Ok(())
    }

    fn add(&mut self, steps: &mut Vec<Step>, acts: impl AsRef<[Act]>) -> Result<(), Problem> {
        let acts = acts.as_ref();
        self.require_room(acts.len())?;
        self.steps += acts.len();
        steps.extend(acts.iter().map(|act| Step { line: self.line, act: act.clone(), opens_sync: false }));
        Ok(())
    }

    fn require_room(&self, steps: usize) -> Result<(), Problem> {
        within(self.steps + steps, MAX_STEPS, "steps, counting each element of a range; shorten the scenario")
    }

    fn name_vm(&mut self, text: &str) -> Result<(), Problem> {
        if self.has_acted || self.vm.is_some() {
            return Err(Problem::LateVm);
        }
        self.vm = Some((text.trim().trim_matches(['"', '\'']).parse()?, self.line));
        Ok(())
    }

    fn declare(&mut self, word: &str, class: &str) -> Result<Vec<Act>, Problem> {
        let bad = || Problem::BadObject { given: quoted(word), wanted: "a name such as a, or an array such as xs[30]" };
        let (name, length) = split_index(word).ok_or_else(bad)?;
        let length = length.map(|length| number(length).ok_or_else(bad)).transpose()?;
        require_name(name, &[])?;
        require_name(class, &['.', '$'])?;
        if if length.is_some() { self.arrays.contains_key(name) } else { self.singles.contains_key(name) } {
            return Err(Problem::Duplicate(name.to_owned()));
        }
        let first = self.names.objects.len();
        let objects = first..first.saturating_add(length.unwrap_or(1));
        within(objects.end, MAX_OBJECTS, "objects in a scenario; make fewer")?;
        self.require_room(objects.len())?;

        let class = *self.classes.entry(class.to_owned()).or_insert_with(|| {
            self.names.classes.push(class.to_owned());
            self.names.classes.len() - 1
        });
        if let Some(length) = length {
            self.arrays.insert(name.to_owned(), objects.clone());
            self.names.objects.extend((0..length).map(|index| (format!("{name}[{index}]"), class)));
        } else {
            self.singles.insert(name.to_owned(), first);
            self.names.objects.push((name.to_owned(), class));
        }
        Ok(objects.map(|object| Act::New(ObjectId(object))).collect())
    }

    fn look_up(&self, word: &str) -> Result<Range<usize>, Problem> {
        let bad = |wanted| Problem::BadObject { given: quoted(word), wanted };
        let malformed = || bad("an object such as a, xs[3] or xs[0..30]");
        let (name, index) = split_index(word).ok_or_else(malformed)?;
        require_name(name, &[])?;
        let outside = |array: &Range<usize>, missing: String| Problem::UnknownElement {
            name: missing,
            array: name.to_owned(),
            length: array.len(),
        };
        let Some(index) = index else {
            return match (self.singles.get(name), self.arrays.get(name)) {
                (Some(&object), _) => Ok(object..object + 1),
                (None, Some(array)) => Err(outside(array, name.to_owned())),
                (None, None) => Err(Problem::UnknownObject(name.to_owned())),
            };
        };
        let range = match index.split_once("..") {
            Some((start, end)) => number(start).zip(number(end)).map(|(start, end)| start..end),
            None => number(index).map(|index| index..index.saturating_add(1)),
        };
        let range = range.ok_or_else(malformed)?;
        if range.start > range.end {
            return Err(bad("a range, as it ends before it starts"));
        }
        let array = self.arrays.get(name).ok_or_else(|| Problem::UnknownObject(format!("{name}[{}]", range.end)))?;
        if range.end > array.len() {
            return Err(outside(array, format!("{name}[{}]", range.start.max(array.len()))));
        }
        Ok(array.start + range.start..array.start + range.end)
    }

    /// The `count` acts of a thread, after its start if this is the first that is heard of it.
    fn by_thread(
        &mut self,
        name: &str,
        count: usize,
        acts: impl FnOnce(ThreadId) -> Vec<Act>,
    ) -> Result<Vec<Act>, Problem> {
        if let Some(&known) = self.threads.get(name) {
            return Ok(acts(known));
        }
        require_name(name, &['-'])?;
        within(self.threads.len() + 1, MAX_THREADS, "threads in a scenario; name fewer")?;
        self.require_room(count + 1)?;
        let id = ThreadId(self.threads.len());
        self.threads.insert(name.to_owned(), id);
        self.names.threads.push(name.to_owned());
        Ok([vec![Act::Start(id)], acts(id)].concat())
    }
}

/// What a thread's verb stands for; nothing if it is no verb.
fn actions(verb: &str) -> Vec<Action> {
    match verb.to_lowercase().replace('_', "").as_str() {
        "sync" => vec![Action::Lock, Action::Unlock],
        verb => Action::ALL.into_iter().filter(|action| action.name() == verb).collect(),
    }
}

/// `xs[3]` as `xs` and `3`.
fn split_index(word: &str) -> Option<(&str, Option<&str>)> {
    match word.split_once('[') {
        Some((name, rest)) => Some((name, Some(rest.strip_suffix(']')?))),
        None => Some((word, None)),
    }
}

/// One that is too large for us is still a number, and is past every limit.
fn number(text: &str) -> Option<usize> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| text.parse().unwrap_or(usize::MAX))
}

fn require_name(name: &str, also: &[char]) -> Result<(), Problem> {
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_' || also.contains(&c)) {
        return Err(Problem::BadName(quoted(name)));
    }
    within(name.chars().count(), MAX_NAME, "characters in a name; shorten it")
}

pub(super) fn within(count: usize, limit: usize, what: &'static str) -> Result<(), Problem> {
    if count <= limit { Ok(()) } else { Err(Problem::Limit { limit, what }) }
}

fn quoted(text: &str) -> String {
    text.char_indices().nth(QUOTED).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

/// Works out what was meant by a line that is no step.
fn diagnose(code: &str, keyword: &str, words: &[&str]) -> Problem {
    let given = quoted(code);
    let keyword_of = |form: &'static str| form.split(' ').next().unwrap_or(form);
    if let Some(form) = FORMS.into_iter().find(|form| keyword_of(form) == keyword) {
        return Problem::WrongForm { given, form: form.to_owned() };
    }
    match (words, suggest::nearest(keyword, FORMS, |form| keyword_of(form))) {
        ([_, verb, ..], _) if verb.eq_ignore_ascii_case("exit") => {
            Problem::WrongForm { given, form: "THREAD exit".to_owned() }
        }
        ([_, verb, ..], _) | ([verb, ..], _) if !actions(verb).is_empty() => {
            Problem::WrongForm { given, form: format!("THREAD {} OBJECT", quoted(verb)) }
        }
        (_, Some(meant)) => Problem::NearMiss { given, meant },
        ([_, verb, _], _) => Problem::UnknownAction(quoted(verb)),
        _ => Problem::NotAStep(given),
    }
}
