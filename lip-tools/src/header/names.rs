//! Turns names and doc comments from a file into C identifiers and comments that cannot inject
//! code.

use std::collections::{BTreeSet, HashMap, HashSet};

/// Words of C and C++, and macros that their compilers or the included headers define.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char16_t char32_t char8_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum \
    explicit export extern false float for friend goto i386 if inline int linux long mutable namespace \
    new noexcept not not_eq NULL nullptr offsetof operator or or_eq pixel powerpc PPC private protected \
    public register reinterpret_cast requires restrict return short signed sizeof static static_assert \
    static_cast std struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unix unsigned using vector virtual void volatile wchar_t while xor xor_eq";

/// Names that `windows.h` declares or defines, and that a game is likely to give to a member or a
/// type.
const WINDOWS_NAMES: &str = "near far pascal cdecl small hyper interface errno environ s_addr s_host \
    s_net s_imp s_impno s_lh h_addr exception_code exception_info abnormal_termination byte boolean \
    Arc Beep Chord Ellipse Escape Pie Polygon Polyline PolyBezier PolyPolygon Rectangle RoundRect \
    Sleep Unknown Yield FillRect FrameRect FloodFill TextOut DrawText DrawState LineTo PlaySound \
    SendMessage MessageBox LoadImage AngleArc ShowWindow MoveWindow ScrollWindow SetTimer SetEvent \
    RGB RECT POINT SIZE GUID UUID MSG ACL SID INPUT BITMAP PATTERN DATE DECIMAL IN OUT ERROR DELETE";

/// Returns preprocessor lines to put before and after `code`. If `windows.h` has been included, the
/// first lines append `_` to each word of `code` that clashes with it, and the last lines undo
/// that.
pub(super) fn windows_guards(code: &[&str]) -> (String, String) {
    let lines =
        code.iter().flat_map(|it| it.lines()).filter(|it| !it.trim_start().starts_with("/*"));
    let words = lines.flat_map(|it| it.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let words: HashSet<_> = words.collect();
    let taken: BTreeSet<_> = WINDOWS_NAMES.split(' ').filter(|word| words.contains(word)).collect();
    if taken.is_empty() {
        return Default::default();
    }
    let (mut rename, mut restore) =
        (String::from("#ifdef _WINDOWS_\n"), String::from("\n#ifdef _WINDOWS_\n"));
    for word in taken {
        let free = (1..)
            .map(|count| word.to_owned() + &"_".repeat(count))
            .find(|it| !words.contains(&**it));
        let free = free.expect("there are only so many words");
        rename +=
            &format!("#pragma push_macro(\"{word}\")\n#undef {word}\n#define {word} {free}\n");
        restore += &format!("#undef {word}\n#pragma pop_macro(\"{word}\")\n");
    }
    (rename + "#endif\n\n", restore + "#endif\n")
}

/// The identifiers that are in use in one scope.
#[derive(Default)]
pub(super) struct Scope {
    /// Each identifier, with the last numeric suffix that was used to make a unique name from it.
    taken: HashMap<String, usize>,
}

impl Scope {
    pub(super) fn insert(&mut self, identifier: &str) {
        self.taken.insert(identifier.into(), 1);
    }

    /// Reserves and returns an identifier based on `name`, which is not yet used in this scope or
    /// in `outer`.
    pub(super) fn claim(&mut self, name: &str, outer: &Self) -> String {
        let base = identifier(name);
        let (mut candidate, mut number) =
            (base.clone(), self.taken.get(&base).copied().unwrap_or(1));
        while self.taken.contains_key(&candidate) || outer.taken.contains_key(&candidate) {
            number += 1;
            candidate = format!("{}_{number}", base.trim_end_matches('_'));
        }
        self.insert(&candidate);
        self.taken.insert(base, number);
        candidate
    }
}

fn identifier(name: &str) -> String {
    static WORDS: std::sync::LazyLock<HashSet<&str>> =
        std::sync::LazyLock::new(|| RESERVED.split(' ').collect());
    let parts = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    let word = parts.collect::<Vec<_>>().join("_");
    let is_of_a_header =
        word.ends_with("_t") || ["_MAX", "_MIN", "_WIDTH"].iter().any(|end| word.ends_with(end));
    if word.starts_with(|c: char| c.is_ascii_digit()) || word.is_empty() {
        format!("_{word}")
    } else if WORDS.contains(&*word) || is_of_a_header || word.starts_with("LIP_") {
        word + "_"
    } else {
        word
    }
}

/// `text` as comments, one for each line.
pub(super) fn comment(indent: &str, text: &str) -> String {
    let line = |line: &str| {
        let mut inert = String::new();
        for c in line.chars() {
            if c.is_control() {
                inert.extend(c.escape_default());
                continue;
            }
            // These pairs would end the comment, start another, or start a trigraph.
            if matches!(
                (inert.chars().next_back(), c),
                (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')
            ) {
                inert.push(' ');
            }
            inert.push(c);
        }
        format!("{indent}/* {inert} */\n")
    };
    text.lines().filter(|line| !line.trim().is_empty()).map(line).collect()
}
