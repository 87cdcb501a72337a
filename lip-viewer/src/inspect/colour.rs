//! Which values are colours.

use super::{MemberRow, child_at, child_count, near_top};
use egui::{Color32, Rgba};
use lip::{
    schema::{MemberNode, Scalar, Shape},
    value::{Value, View},
};

/// A member or a type with one of these in its name holds colours.
const WORDS: [&str; 7] = ["color", "colour", "tint", "palette", "emissive", "albedo", "rgb"];
const MAX_SWATCHES: usize = 256;

fn has_word(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    WORDS.iter().any(|word| name.contains(word))
}

fn is_flagged(member: &MemberNode) -> bool {
    member.notes.custom.iter().any(|(flag, _)| flag == "color" || flag == "colour")
}

/// The colour that `member_row` holds. Bytes are in sRGB, and floats are linear.
pub(crate) fn colour_of(member_row: &MemberRow<'_>) -> Option<Color32> {
    let (value, member) = (member_row.value.innermost(), member_row.nearest_member);
    let is_flagged = member.is_some_and(is_flagged);
    if let (Shape::Scalar(Scalar::U32), true) = (&value.ty().shape, is_flagged) {
        let View::Integer(bits) = value.view() else { return None };
        let [red, green, blue, alpha] = (bits as u32).to_be_bytes();
        return Some(Color32::from_rgba_unmultiplied(red, green, blue, alpha));
    }
    let is_vector = matches!(value.ty().shape, Shape::FixedArray { .. } | Shape::Struct { .. });
    let count = Some(child_count(value)).filter(|count| is_vector && (3..=4).contains(count))?;
    let (mut channels, mut are_bytes, mut named) = ([1.0; 4], true, 0);
    for index in 0..count {
        let (member, number) = child_at(value, index)?;
        let by_name = member.and_then(|it| channel_named(&it.name));
        if by_name.is_some() {
            named += 1;
        }
        channels[by_name.unwrap_or(index)] = match (&number.ty().shape, number.view()) {
            (Shape::Scalar(Scalar::U8), View::Integer(byte)) => byte as f32 / 255.0,
            (_, View::Float(number)) => {
                are_bytes = false;
                number.clamp(0.0, 1.0) as f32
            }
            _ => return None,
        };
    }
    let is_named = member.is_some_and(|it| has_word(&it.name)) || has_word(&value.ty().name);
    (is_flagged || is_named || named == count).then(|| {
        let [red, green, blue, alpha] = channels.map(|it| (it * 255.0).round() as u8);
        let opaque = match are_bytes {
            true => Color32::from_rgb(red, green, blue),
            false => Rgba::from_rgb(channels[0], channels[1], channels[2]).into(),
        };
        Color32::from_rgba_unmultiplied(opaque.r(), opaque.g(), opaque.b(), alpha)
    })
}

fn channel_named(name: &str) -> Option<usize> {
    ["red", "green", "blue", "alpha"].iter().position(|full| name == *full || name == &full[..1])
}

/// The colours near the top of the value at `address` in `root`, each with its path.
pub(crate) fn colours_in(root: Value<'_>, address: &[usize]) -> Vec<(String, Color32)> {
    let swatch = |address: &[usize]| {
        let member_row = MemberRow::at(root, address);
        colour_of(&member_row).map(|colour| (member_row.path.to_string(), colour))
    };
    let mut found = Vec::new();
    for (below, value) in near_top(MemberRow::at(root, address).value) {
        let address = [address, &below].concat();
        found.extend(swatch(&address));
        if super::data_bytes(value).is_some() {
            let elements = 0..child_count(value).min(MAX_SWATCHES);
            found.extend(elements.map_while(|index| swatch(&[&address[..], &[index]].concat())));
        }
        if found.len() >= MAX_SWATCHES {
            break;
        }
    }
    found
}
