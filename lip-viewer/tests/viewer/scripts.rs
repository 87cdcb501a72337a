//! Text in other scripts, with the fonts of the system.

use crate::{tables::phrases, user::User};
use egui::{FontId, Key};

const ARABIC_FONT: &str = "/usr/share/fonts/truetype/noto/NotoSansArabic-Regular.ttf";
const CJK_FONT: &str = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc";

/// The letters that are painted for each text that has `part`, from left to right.
fn left_to_right(user: &User, part: &str) -> Vec<String> {
    let texts = user.painted().filter(|text| text.galley.text().contains(part));
    let rows = texts.flat_map(|text| &text.galley.rows);
    rows.map(|row| row.glyphs.iter().filter(|it| it.advance_width > 0.0).map(|it| it.chr).collect())
        .collect()
}

#[test]
fn letters_that_egui_lacks_come_from_the_fonts_of_the_system() {
    if lip_testing::system_file(ARABIC_FONT).and(lip_testing::system_file(CJK_FONT)).is_none() {
        return;
    }
    let texts =
        [("ar", "سباق"), ("hi", "दौड़"), ("ja", "レース開始"), ("ko", "경주"), ("th", "แข่ง")];
    let user = phrases(&[("xx", &texts)]);
    for (_, text) in texts {
        assert!(
            user.window.ctx.fonts_mut(|fonts| fonts.has_glyphs(&FontId::default(), text)),
            "{text}"
        );
    }
}

#[test]
fn right_to_left_text_keeps_its_digits_and_latin_words_in_order() {
    if lip_testing::system_file(ARABIC_FONT).is_none() {
        return;
    }
    let mut user = phrases(&[("ar", &[("a", "سباق 120 (STK) رقم ٣٤"), ("b", "שלום 2024 עולם")])]);
    assert_eq!(left_to_right(&user, "STK"), ["٣٤ مقر (STK) 120 قابس"]);
    assert_eq!(left_to_right(&user, "2024"), ["םלוע 2024 םולש"]);

    // In the field, the letters are in the order in which they are typed. Below it they are as read.
    user.click("a, ar: سباق 120 (STK) رقم ٣٤").press(Key::F2);
    let shown = left_to_right(&user, "STK");
    assert!(shown.contains(&"سباق 120 (STK) رقم ٣٤".into()), "{shown:?}");
    assert_eq!(shown.iter().filter(|it| *it == "٣٤ مقر (STK) 120 قابس").count(), 2);
    user.press(Key::End).press(Key::Backspace).write("٥").press(Key::Enter).sees("رقم ٣٥, edited");
}
