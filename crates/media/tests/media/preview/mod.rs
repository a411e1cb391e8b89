mod cache;
#[path = "../../../../../tests/support/clips.rs"]
mod clips;
mod damage;
mod ffmpeg_faults;
mod formats;
mod frames;
mod perceptual_hash;
mod pictures;
mod pixel_digest;
mod png_decoding;
mod samples;
