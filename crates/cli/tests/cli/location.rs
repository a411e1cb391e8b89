use std::fs;

use crate::fixture::Sandbox;

#[test]
fn the_option_wins_over_the_variable_and_a_comfyui_folder_means_its_user_folder() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("ComfyUI/custom_nodes")).unwrap();
    sandbox.stdout(&["scan", "output", "--quick", "--library", "ComfyUI"]);
    assert!(sandbox.path("ComfyUI/user/__promptarium/library.db").exists() && !sandbox.path("library").exists());
    assert_eq!(sandbox.stdout(&["--library", "ComfyUI", "search", "--count"]), "3\n");
}

/// Windows names its data folder itself, whatever the environment says.
#[cfg(unix)]
#[test]
fn an_empty_variable_means_the_data_folder() {
    let sandbox = Sandbox::new();
    let output = sandbox.command(&["scan", "output", "--quick"]).env("PROMPTARIUM_LIBRARY", "").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let folder =
        if cfg!(target_os = "macos") { "Library/Application Support/Promptarium" } else { ".local/share/promptarium" };
    assert!(sandbox.path("home").join(folder).join("library.db").exists());
}
