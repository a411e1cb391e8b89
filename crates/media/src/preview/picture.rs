//! Pixels in memory.

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8x3, U8x4};
use fast_image_resize::{FilterType, MulDiv, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};

const FITS: &str = "the samples fit the size and the layout";

/// Rows of 8-bit samples without padding. Colours are not multiplied by alpha.
pub(super) struct Picture {
    pub(super) size: Size,
    pub(super) layout: Layout,
    pub(super) samples: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Size {
    pub(super) width: u32,
    pub(super) height: u32,
}

/// Each variant's value is its bytes per pixel.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Rgb = 3,
    Rgba = 4,
}

impl Picture {
    pub(super) fn blank(size: Size, layout: Layout) -> Self {
        Self { size, layout, samples: vec![0; size.pixels() as usize * layout as usize] }
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.size.width as usize * self.layout as usize
    }

    pub(super) fn has_transparency(&self) -> bool {
        // Folding a whole row, with no early exit, lets the compiler use vectors.
        let lowest_alpha =
            |row: &[u8]| row.as_chunks().0.iter().fold(u32::MAX, |all, &pixel| all & u32::from_le_bytes(pixel)) >> 24;
        self.layout == Layout::Rgba && self.samples.chunks(self.row_bytes()).any(|row| lowest_alpha(row) < 255)
    }

    pub(super) fn resized(mut self, size: Size) -> Self {
        if size == self.size {
            return self;
        }
        if !self.has_transparency() {
            return self.resampled(size, FilterType::Lanczos3);
        }
        // Weighting by alpha keeps the colour of invisible pixels out of the visible ones. The
        // resizer can do it too, but on a copy of the whole picture.
        let alpha = MulDiv::new();
        alpha.multiply_alpha_inplace_typed(&mut self.view_mut::<U8x4>()).expect(FITS);
        let mut resized = self.resampled(size, FilterType::Lanczos3);
        alpha.divide_alpha_inplace_typed(&mut resized.view_mut::<U8x4>()).expect(FITS);
        resized
    }

    pub(super) fn turned(self, orientation: Orientation) -> Self {
        let Self { size: Size { width, height }, layout, samples } = self;
        let mut image = match layout {
            Layout::Rgb => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
            Layout::Rgba => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8),
        }
        .expect(FITS);
        image.apply_orientation(orientation);
        Self { size: Size { width: image.width(), height: image.height() }, layout, samples: image.into_bytes() }
    }

    /// Resamples each channel on its own.
    pub(super) fn resampled(&self, size: Size, filter: FilterType) -> Self {
        let mut target = Self::blank(size, self.layout);
        match self.layout {
            Layout::Rgb => self.resample_into::<U8x3>(&mut target, filter),
            Layout::Rgba => self.resample_into::<U8x4>(&mut target, filter),
        }
        target
    }

    fn resample_into<P: PixelTrait>(&self, target: &mut Self, filter: FilterType) {
        let source = TypedImageRef::<P>::from_buffer(self.size.width, self.size.height, &self.samples).expect(FITS);
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
        Resizer::new().resize_typed(&source, &mut target.view_mut(), &options).expect(FITS);
    }

    fn view_mut<P: PixelTrait>(&mut self) -> TypedImage<'_, P> {
        TypedImage::from_buffer(self.size.width, self.size.height, &mut self.samples).expect(FITS)
    }
}

impl Size {
    pub(super) fn pixels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(super) fn longest_side(self) -> u32 {
        self.width.max(self.height)
    }

    /// The same shape with no side longer than `edge`, and never larger than before.
    pub(super) fn fitted(self, edge: u32) -> Self {
        let scale = (f64::from(edge) / f64::from(self.longest_side())).min(1.0);
        let scaled = |side| (f64::from(side) * scale).round().max(1.0) as u32;
        Self { width: scaled(self.width), height: scaled(self.height) }
    }
}
