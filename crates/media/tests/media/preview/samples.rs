use std::fs::{self, File};
use std::path::Path;

use promptarium_media::preview::{Cache, Outcome, Settings};

#[test]
fn files_from_real_generators_get_the_outcome_of_their_kind() {
    let Some(samples) = std::env::var_os("PROMPTARIUM_SAMPLES") else {
        println!("skipped: PROMPTARIUM_SAMPLES is not set");
        return;
    };
    let previews = tempfile::tempdir().unwrap();
    let cache = Cache::new(previews.path().into(), Settings::default());
    let folders = ["metadata", "comfyui-saves"].map(|name| Path::new(&samples).join(name));
    for entry in folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
        let path = entry.unwrap().path();
        let is_picture = match path.extension().and_then(|extension| extension.to_str()) {
            Some("png" | "jpg" | "jpeg" | "webp" | "gif") => true,
            Some("mp4" | "webm" | "mp3" | "flac" | "opus") => false,
            _ => continue,
        };
        match cache.ensure(&File::open(&path).unwrap()).unwrap().outcome {
            Outcome::Made { .. } | Outcome::Existing if is_picture => {}
            Outcome::NotAPicture if !is_picture => {}
            outcome => panic!("{}: {outcome:?}", path.display()),
        }
    }
}
