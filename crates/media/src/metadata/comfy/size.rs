//! The size of the picture that reaches a save node, where the graph shows it.

use super::graph::Node;
use super::numbers::finite;
use super::outputs::Path;
use super::tracer::Tracer;

impl<'a> Tracer<'a> {
    /// Whether `saver` writes pictures of this size, or `None` if that cannot be told.
    pub fn saves_size(&self, saver: Node<'a>, (width, height): (u32, u32)) -> Option<bool> {
        let number = |node, name| finite(&self.known(node, &[name])?).filter(|number| *number > 0.0);
        let mut scale = 1.0;
        let mut node = saver;
        // A path without a circle is no longer than the graph.
        for _ in 0..self.graph.nodes().len() {
            let mut sources = self.sources(node, Path::Picture);
            let (Some(source), None) = (sources.next(), sources.next()) else { return None };
            node = source;
            match node.class() {
                "LatentUpscaleBy" | "ImageScaleBy" => scale *= number(node, "scale_by")?,
                "UltimateSDUpscale" => scale *= number(node, "upscale_by")?,
                "EmptyLatentImage" | "EmptySD3LatentImage" | "LatentUpscale" | "ImageScale" => {
                    // Latents round each side to a multiple of eight pixels.
                    let fits = |name, side| {
                        Some((number(node, name)? * scale - f64::from(side)).abs() <= 8.0 * scale.max(1.0))
                    };
                    return Some(fits("width", width)? && fits("height", height)?);
                }
                "FaceDetailer" => {}
                class
                    if ["KSampler", "SamplerCustom", "VAEDecode", "VAEEncode"]
                        .iter()
                        .any(|start| class.starts_with(start)) => {}
                _ => return None,
            }
        }
        None
    }
}
