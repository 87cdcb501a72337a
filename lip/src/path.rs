//! Paths to the values inside an item, such as `bones[3].pose`.

use crate::{
    Error, ErrorKind, Lip,
    schema::{Kind, Type},
};
use alloc::{borrow::Cow, string::ToString, vec::Vec};
use core::{fmt, marker::PhantomData, ops::Range, str::FromStr};

/// The steps from an item's root to a value that the item owns.
///
/// `.name` selects a member or an enum's variant, `[3]` an element and `[2..5]` several. A `Ptr`,
/// `Poly` or `Opt` needs no step of its own. The empty path is the root.
///
/// ```
/// use lip::{Path, PathStep};
///
/// let path: Path = "bones[3].pose".parse()?;
/// assert_eq!(path.steps(), ["bones".into(), PathStep::Index(3), "pose".into()]);
/// # Ok::<(), lip::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Path(Vec<PathStep>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathStep {
    /// A member of a struct or variant, or a variant of an enum.
    Name(Cow<'static, str>),
    /// One element.
    Index(usize),
    /// A range of elements.
    Range(Range<usize>),
    /// Any element, written `[]`. It appears in paths that describe a type rather than one value.
    Each,
}

impl Path {
    /// The steps, from the root on.
    #[must_use]
    pub fn steps(&self) -> &[PathStep] {
        &self.0
    }
}

impl FromIterator<PathStep> for Path {
    fn from_iter<I: IntoIterator<Item = PathStep>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl From<&'static str> for PathStep {
    fn from(name: &'static str) -> Self {
        Self::Name(Cow::Borrowed(name))
    }
}

impl From<usize> for PathStep {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<Range<usize>> for PathStep {
    fn from(range: Range<usize>) -> Self {
        Self::Range(range)
    }
}

impl fmt::Display for PathStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, ".{name}"),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Range(range) => write!(f, "[{}..{}]", range.start, range.end),
            Self::Each => f.write_str("[]"),
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(i, step)| match step {
            PathStep::Name(name) if i == 0 => f.write_str(name),
            _ => step.fmt(f),
        })
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut steps = Vec::new();
        let mut rest = text.trim();
        while !rest.is_empty() {
            let (step, after) = parse_step(rest, steps.is_empty()).ok_or_else(|| {
                ErrorKind::PathSyntax { path: text.to_string(), rest: rest.to_string() }
            })?;
            steps.push(step);
            rest = after.trim_start();
        }
        Ok(Self(steps))
    }
}

fn parse_step(text: &str, first: bool) -> Option<(PathStep, &str)> {
    if let Some(bracketed) = text.strip_prefix('[') {
        let (inside, rest) = bracketed.split_once(']')?;
        let number = |digits: &str| digits.trim().parse().ok();
        let step = match inside.split_once("..") {
            Some((start, end)) => PathStep::Range(number(start)?..number(end)?),
            None if inside.trim().is_empty() => PathStep::Each,
            None => PathStep::Index(number(inside)?),
        };
        return Some((step, rest));
    }
    let text = text.strip_prefix('.').or(first.then_some(text))?.trim_start();
    let ends_name = |c: char| c.is_whitespace() || (c.is_ascii_punctuation() && c != '_');
    let (name, rest) = text.split_at(text.find(ends_name).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (PathStep::Name(name.to_string().into()), rest))
}

/// A [`Path`] that leads to a `T`, as checked by the compiler. [`path!`](crate::path!) makes one.
pub struct PathTo<T: ?Sized>(Path, PhantomData<fn() -> *const T>);

impl<T: ?Sized> PathTo<T> {
    #[doc(hidden)]
    pub fn __new<R: Lip>(
        steps: impl IntoIterator<Item = PathStep>,
        _never_called: impl for<'a> FnOnce(&'a R) -> Option<&'a T>,
    ) -> Self {
        let steps = steps.into_iter();
        let (mut path, mut ty) = (Vec::with_capacity(steps.size_hint().0), Some(R::TYPE));
        for step in steps {
            ty = ty.and_then(|ty| take_rust_step(ty, &step, &mut path));
            // Steps that the description cannot follow are kept as they are. The writer reports
            // them if they are wrong.
            if ty.is_none() {
                path.push(step);
            }
        }
        Self(Path(path), PhantomData)
    }
}

/// Applies `step` to `ty` as Rust code would, and returns the type that it leads to.
///
/// The step is appended to `path` as files spell it: a member may have another name there, and a
/// base needs a step of its own.
fn take_rust_step(
    ty: &'static Type,
    step: &PathStep,
    path: &mut Vec<PathStep>,
) -> Option<&'static Type> {
    let (spelled, next) = match (*ty.kind(), step) {
        (Kind::Ptr(to), _) => return take_rust_step(to(), step, path),
        (Kind::Opt(value), _) => return take_rust_step(value, step, path),
        (Kind::Struct(it), _) => {
            let named = it.members().iter().find(|it| *step == PathStep::from(it.rust_name()));
            let Some(member) = named else {
                let base = it.members().first().filter(|member| member.is_base())?;
                path.push(base.name().into());
                return take_rust_step(base.ty(), step, path);
            };
            (member.name().into(), member.ty())
        }
        (Kind::Array(element), PathStep::Index(_)) => (step.clone(), element()),
        (Kind::FixedArray { element, .. } | Kind::Block { element, .. }, PathStep::Index(_)) => {
            (step.clone(), element)
        }
        _ => return None,
    };
    path.push(spelled);
    Some(next)
}

impl<T: ?Sized> From<PathTo<T>> for Path {
    fn from(path: PathTo<T>) -> Self {
        path.0
    }
}

impl<T: ?Sized> fmt::Debug for PathTo<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A path from a root type to a value inside it, checked by the compiler.
///
/// Indices and ranges are `usize` expressions, and `?` passes through an [`Opt`](crate::Opt).
/// The result converts into a [`Weak`](crate::Weak) or a [`WeakArray`](crate::WeakArray) of the
/// right type only.
///
/// ```
/// use lip::{Array, Lip, Weak, WeakArray, path};
///
/// #[derive(Lip)]
/// #[repr(C)]
/// struct Rig { poses: Array<[f32; 4]>, rest: Weak<[f32; 4]>, arm: WeakArray<[f32; 4]> }
///
/// let rest = 3;
/// let rig = Rig {
///     poses: (0..8).map(|i| [i as f32; 4]).collect(),
///     rest: path!(Rig, poses[rest]).into(),
///     arm: path!(Rig, poses[5..8]).into(),
/// };
/// let rig = lip::load::<Rig>(lip::to_bytes(&rig)?)?;
/// assert_eq!(rig.rest.get(), Some(&[3.0; 4]));
/// assert_eq!(rig.arm.get(), Some(&rig.poses[5..]));
/// # Ok::<(), lip::Error>(())
/// ```
#[macro_export]
macro_rules! path {
    ($root:ty $(, $($steps:tt)*)?) => {
        $crate::__private::path!($crate, $root, $($($steps)*)?)
    };
}
