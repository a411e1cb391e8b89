mod cache;
mod damage;
mod formats;
mod perceptual_hash;
mod pictures;
mod png_decoding;
mod samples;
