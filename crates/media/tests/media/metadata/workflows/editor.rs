//! Workflows as the editor saves them.

use promptarium_media::metadata::{Generation, Reader};
use serde_json::{Value, json};

use crate::metadata::fixtures::{png_with_pixels, text};

pub const LOADER: u64 = 1;
pub const BAD: u64 = 2;
pub const GOOD: u64 = 3;
pub const SAMPLER: u64 = 4;
pub const SAVE: u64 = 5;

/// A workflow or a subgraph under construction.
#[derive(Clone, Debug)]
pub struct Workflow(pub Value);

impl Workflow {
    pub fn empty() -> Self {
        Self(json!({"nodes": [], "links": []}))
    }

    /// Text to image, with the negative first.
    pub fn basic() -> Self {
        Self::empty()
            .node(LOADER, "CheckpointLoaderSimple", &["MODEL", "CLIP", "VAE"], json!(["base.safetensors"]))
            .encoder(BAD, "blurry")
            .encoder(GOOD, "a red fox")
            .node(SAMPLER, "KSampler", &["LATENT"], json!([7, "randomize", 20, 4.5, "euler", "normal", 1]))
            .wire((LOADER, 0), SAMPLER, "model", "MODEL")
            .wire((GOOD, 0), SAMPLER, "positive", "CONDITIONING")
            .wire((BAD, 0), SAMPLER, "negative", "CONDITIONING")
            .node(SAVE, "SaveImage", &[], json!(["ComfyUI"]))
            .wire((SAMPLER, 0), SAVE, "images", "IMAGE")
    }

    pub fn node(mut self, id: u64, class: &str, outputs: &[&str], values: Value) -> Self {
        let outputs: Vec<_> = outputs.iter().map(|kind| json!({"name": kind, "type": kind})).collect();
        let node =
            json!({"id": id, "type": class, "mode": 0, "inputs": [], "outputs": outputs, "widgets_values": values});
        self.0["nodes"].as_array_mut().unwrap().push(node);
        self
    }

    pub fn output_names(mut self, id: u64, names: &[&str]) -> Self {
        for (slot, name) in names.iter().enumerate() {
            self.find(id)["outputs"][slot]["name"] = json!(name);
        }
        self
    }

    pub fn encoder(self, id: u64, text: &str) -> Self {
        self.node(id, "CLIPTextEncode", &["CONDITIONING"], json!([text])).wire((LOADER, 1), id, "clip", "CLIP")
    }

    pub fn set(mut self, id: u64, key: &str, value: Value) -> Self {
        self.find(id)[key] = value;
        self
    }

    pub fn values(self, id: u64, values: Value) -> Self {
        self.set(id, "widgets_values", values)
    }

    /// Wires an input, adding it if need be. One of a plain type belongs to a widget.
    pub fn wire(mut self, (origin, slot): (impl Into<Value>, u64), target: u64, name: &str, kind: &str) -> Self {
        let link = self.0["links"].as_array().unwrap().len() + 1;
        let place = self.socket(target, name, kind, json!(link));
        self.0["links"].as_array_mut().unwrap().push(json!([link, origin.into(), slot, target, place, kind]));
        self
    }

    /// Leaves an input without a wire.
    pub fn open(mut self, target: u64, name: &str, kind: &str) -> Self {
        self.socket(target, name, kind, Value::Null);
        self
    }

    pub fn extra(mut self, key: &str, value: Value) -> Self {
        self.0["extra"][key] = value;
        self
    }

    pub fn resolve(&self) -> Generation {
        resolve(self.0.to_string().as_bytes())
    }

    pub fn positive(&self) -> Option<String> {
        self.resolve().positive.text
    }

    pub fn find(&mut self, id: u64) -> &mut Value {
        self.0["nodes"].as_array_mut().unwrap().iter_mut().rfind(|node| node["id"] == id).unwrap()
    }

    fn socket(&mut self, target: u64, name: &str, kind: &str, link: Value) -> usize {
        let mut socket = json!({"name": name, "type": kind, "link": link});
        if matches!(kind, "STRING" | "INT" | "FLOAT" | "COMBO") {
            socket["widget"] = json!({"name": name});
        }
        let inputs = self.find(target)["inputs"].as_array_mut().unwrap();
        let place = inputs.iter().position(|input| input["name"] == name).unwrap_or(inputs.len());
        inputs.resize(inputs.len().max(place + 1), Value::Null);
        inputs[place] = socket;
        place
    }
}

/// The record of a picture that holds this workflow and nothing else.
pub fn resolve(workflow: &[u8]) -> Generation {
    let file = png_with_pixels(&[text("workflow", workflow)], 2, &[]);
    Reader::default().read_bytes(&file, "picture.png".as_ref()).unwrap().generation
}
