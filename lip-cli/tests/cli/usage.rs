//! What all commands have in common.

use crate::folder::Folder;

#[test]
fn completions_go_to_standard_output_or_to_a_file() {
    let folder = Folder::new();
    let script = folder.ok(&["completions", "bash"]);
    assert!(script.contains("complete -F _lip"));
    assert_eq!(folder.ok(&["completions", "bash", "-o", "lip.bash"]), "");
    assert_eq!(folder.read("lip.bash"), script.as_bytes());
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let message = Folder::new().error(&["completions", "zsh", "-o", "absent/_lip"]);
    assert!(message.starts_with("error: absent/_lip: "), "{message}");
}
