//! Send's relay, with the test playing the canvas.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use promptarium_api::relay::{Error, Relay, Wish};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{WebSocketStream, client_async};

use crate::fixture::{TestServer, text};

/// A tab: an API graph, which it surveys and writes as the node pack does.
struct Tab {
    graph: Value,
    workflow: u32,
    version: u32,
    ignores: &'static str,
    /// The requests that were not surveys.
    asked: Vec<Value>,
}

type Shared = Arc<Mutex<Tab>>;

fn tab(graph: Value) -> Shared {
    Arc::new(Mutex::new(Tab { graph, workflow: 1, version: 1, ignores: "", asked: Vec::new() }))
}

impl Tab {
    fn answer(&mut self, message: &str) -> Option<String> {
        let message: Value = serde_json::from_str(message).unwrap();
        let request = &message["request"];
        let result = if request["type"] == "survey" {
            self.survey()
        } else {
            self.asked.push(request.clone());
            Value::from_iter(request["fields"].as_array().into_iter().flatten().map(|field| {
                self.graph[text(&field["node"])]["inputs"][text(&field["name"])] = field["after"].clone();
                field["after"].clone()
            }))
        };
        (request["type"] != self.ignores)
            .then(|| json!({"version": self.version, "id": message["id"], "result": result}).to_string())
    }

    fn survey(&self) -> Value {
        let (mut editors, mut widgets) = (Vec::new(), 0..);
        for (id, node) in self.graph.as_object().unwrap() {
            let (class, inputs) = (text(&node["class_type"]), &node["inputs"]);
            let groups: &[(&[&str], Option<&str>)] = match class {
                "CLIPTextEncode" => &[(&["text"], None)],
                "CLIPTextEncodeSDXL" => &[(&["text_g", "text_l"], None)],
                "PromptManager" | "PromptManagerText" => &[(&["text"], Some("positive"))],
                "PromptManagerPair" => &[(&["text"], Some("positive")), (&["negative_text"], Some("negative"))],
                _ => &[],
            };
            for (names, role) in groups {
                let field =
                    |name: &&str| json!({"name": name, "value": inputs[name].as_str(), "widget": widgets.next()});
                let addition = |name| inputs.get(name).map_or(Some(""), Value::as_str);
                editors.push(json!({
                    "node": id, "class": class, "title": "Positive", "usual_role": role,
                    "fields": Value::from_iter(names.iter().map(field)),
                    "prepend": addition("prepend_text"), "append": addition("append_text"),
                }));
            }
        }
        json!({
            "workflow": self.workflow, "name": "Foxes", "address": "localhost:8188", "visible": false,
            "graph": self.graph, "editors": editors,
        })
    }
}

fn attach(relay: &Relay, tab: &Shared) -> JoinHandle<()> {
    let (mut link, tab) = (relay.connect("tab").unwrap(), tab.clone());
    tokio::spawn(async move {
        while let Some(message) = link.next_message().await {
            let answer = tab.lock().unwrap().answer(&message);
            answer.inspect(|answer| link.receive(answer));
        }
    })
}

fn canvas(graph: Value) -> (Relay, Shared) {
    let (relay, tab) = (Relay::default(), tab(graph));
    attach(&relay, &tab);
    (relay, tab)
}

fn node(class: &str, inputs: Value) -> Value {
    json!({"class_type": class, "inputs": inputs})
}

fn encoder(text: impl Into<Value>) -> Value {
    node("CLIPTextEncode", json!({"text": text.into(), "clip": ["1", 1]}))
}

/// A checkpoint, a sampler with these wires, and `nodes`.
fn sampling(positive: (&str, u8), negative: (&str, u8), mut nodes: Value) -> Value {
    nodes["1"] = node("CheckpointLoaderSimple", json!({"ckpt_name": "base.safetensors"}));
    let inputs = json!({"model": ["1", 0], "positive": positive, "negative": negative, "seed": 1, "steps": 20});
    nodes["9"] = node("KSampler", inputs);
    nodes
}

fn two_encoders() -> Value {
    sampling(("3", 0), ("2", 0), json!({"2": encoder("blurry"), "3": encoder("an owl")}))
}

fn wish(destination: &str, positive: Option<&str>, negative: Option<&str>) -> Wish {
    let [positive, negative] = [positive, negative].map(|text| text.map(str::to_owned));
    Wish { destination: destination.into(), positive, negative, trim: false }
}

fn pair() -> Wish {
    wish("3/text+2/text", Some("a red fox"), Some(""))
}

async fn destinations(graph: Value) -> Vec<String> {
    let listed = canvas(graph).0.canvases().await.remove(0).destinations;
    listed.iter().map(|found| format!("{} {:?} {:?}", found.id, found.takes, found.wiring)).collect()
}

#[tokio::test]
async fn roles_come_from_the_wiring_by_slot() {
    let control = node("ControlNetApplyAdvanced", json!({"positive": ["3", 0], "negative": ["2", 0], "strength": 1}));
    let nodes = json!({"2": encoder("blurry"), "3": encoder("an owl"), "4": control, "5": encoder("loose")});
    assert_eq!(
        destinations(sampling(("4", 0), ("4", 1), nodes)).await,
        [
            "2/text [Negative] Traced",
            "3/text [Positive] Traced",
            "3/text+2/text [Pair] Traced",
            "5/text [Positive, Negative] Unknown"
        ]
    );

    let shared = sampling(("2", 0), ("2", 0), json!({"2": encoder("")}));
    assert_eq!(destinations(shared).await, ["2/text [Positive, Negative] Both"]);
    let zeroed = json!({"2": encoder(""), "3": node("ConditioningZeroOut", json!({"conditioning": ["2", 0]}))});
    assert_eq!(destinations(sampling(("2", 0), ("3", 0), zeroed)).await, ["2/text [Positive] Traced"]);

    let guided = json!({
        "2": encoder(""),
        "3": node("BasicGuider", json!({"model": ["1", 0], "conditioning": ["2", 0]})),
        "4": node("SamplerCustomAdvanced", json!({"guider": ["3", 0], "noise": ["5", 0], "sigmas": ["6", 0]})),
    });
    assert_eq!(destinations(guided).await, ["2/text [Positive] Traced"]);
}

#[tokio::test]
async fn a_manager_node_has_its_usual_role_unless_it_is_wired_otherwise() {
    let both = node("PromptManagerPair", json!({"text": "", "negative_text": "", "clip": ["1", 1]}));
    let all = "[Positive, Negative, Pair]";
    assert_eq!(destinations(json!({"2": both})).await, [format!("2/text+2/negative_text {all} Usual")]);
    let crossed = sampling(("2", 1), ("2", 0), json!({"2": both}));
    assert_eq!(destinations(crossed).await, [format!("2/negative_text+2/text {all} Traced")]);

    let nodes = json!({
        "2": node("PromptManagerText", json!({"text": "blurry"})),
        "3": encoder(json!(["2", 0])),
        "4": node("PromptManager", json!({"text": "an owl", "prepend_text": ["5", 0], "clip": ["1", 1]})),
        "5": node("OllamaGenerate", json!({"prompt": "a style", "seed": 1})),
    });
    let found = destinations(sampling(("4", 0), ("3", 0), nodes)).await;
    assert_eq!(found[0], "2/text [Negative] Traced");
    assert_eq!(found[3], "4/text+2/text [Pair] Traced");
}

#[tokio::test]
async fn a_ticket_writes_once_and_an_omitted_role_stays() {
    let mut graph = two_encoders();
    graph["3"] = node("CLIPTextEncodeSDXL", json!({"text_g": "an owl", "text_l": "owl", "clip": ["1", 1]}));
    let (relay, tab) = canvas(graph);
    let preview = relay.preview("tab", &wish("3/text_g", Some(" A fox\r\nat dusk"), None)).await.unwrap();
    assert!(tab.lock().unwrap().asked.is_empty());

    let read_back = relay.apply("tab", &preview.ticket).await.unwrap();
    let read_back = Vec::from_iter(read_back.iter().map(|read| (&*read.field, &*read.value)));
    assert_eq!(read_back, [("text_g", " A fox\nat dusk"), ("text_l", " A fox\nat dusk")]);
    assert_eq!(relay.apply("tab", &preview.ticket).await.unwrap_err(), Error::TicketVoid);
    let tab = tab.lock().unwrap();
    assert_eq!((tab.asked.len(), &tab.graph["2"]), (1, &encoder("blurry")));
}

#[tokio::test]
async fn a_change_after_the_preview_stops_both_roles() {
    type Change = fn(&mut Tab);
    let changes: [(Change, &str); 5] = [
        (|tab| tab.graph["2"] = encoder(json!(["7", 0])), "has been wired"),
        (|tab| tab.graph["2"] = encoder("noisy"), "has been edited"),
        (|tab| tab.graph["2"] = node("Note", json!({})), "removed or rewired"),
        (|tab| tab.graph = sampling(("2", 0), ("3", 0), tab.graph.take()), "removed or rewired"),
        (|tab| tab.workflow += 1, "another workflow"),
    ];
    for (change, told) in changes {
        let (relay, tab) = canvas(two_encoders());
        let ticket = relay.preview("tab", &pair()).await.unwrap().ticket;
        change(&mut tab.lock().unwrap());
        let error = relay.apply("tab", &ticket).await.unwrap_err();
        assert!(matches!(&error, Error::Changed(message) if message.contains(told)), "{error}");
        assert!(tab.lock().unwrap().asked.is_empty());
    }
}

#[tokio::test]
async fn a_wired_field_the_wrong_role_and_another_version_are_refused() {
    let mut graph = two_encoders();
    graph["2"] = encoder(json!(["7", 0]));
    let (relay, tab) = canvas(graph);
    let refusal = async |wish| relay.preview("tab", &wish).await.unwrap_err().to_string();
    assert!(refusal(pair()).await.contains("is wired"));
    assert!(refusal(wish("3/text", None, Some("blurry"))).await.contains("does not take a negative"));
    assert!(refusal(wish("3/text", Some(&"a".repeat(257 << 10)), None)).await.contains("256 KiB"));
    tab.lock().unwrap().version = 2;
    assert!(relay.canvases().await[0].problem.as_ref().unwrap().contains("another version"));
}

#[tokio::test]
async fn what_the_node_adds_is_noticed_and_can_be_left_out() {
    let manager = node("PromptManagerText", json!({"text": "", "prepend_text": " photo, ", "append_text": "8k"}));
    let (relay, _) = canvas(json!({"2": manager}));
    for (sent, trim, after, repeats) in [
        ("photo, a fox 8k", false, "photo, a fox 8k", true),
        ("photo,  a fox 8k", true, " a fox", true),
        ("photo, 8k", true, "", true),
        ("a photo, 128k", true, "a photo, 128k", false),
    ] {
        let preview = relay.preview("tab", &Wish { trim, ..wish("2/text", Some(sent), None) }).await.unwrap();
        assert_eq!((&*preview.changes[0].after, preview.changes[0].repeats), (after, repeats), "{sent}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_ticket_ends_with_time_with_its_tab_and_under_newer_ones() {
    let (relay, tab) = canvas(two_encoders());
    let ticket = async || relay.preview("tab", &pair()).await.unwrap().ticket;
    let is_void = async |ticket: String| relay.apply("tab", &ticket).await.unwrap_err() == Error::TicketVoid;

    let old = ticket().await;
    tokio::time::advance(Duration::from_secs(121)).await;
    assert!(is_void(old).await);

    let first = ticket().await;
    for _ in 0..16 {
        ticket().await;
    }
    assert!(is_void(first).await);

    let before_reconnecting = ticket().await;
    let again = attach(&relay, &tab);
    assert!(is_void(before_reconnecting).await);

    let before_closing = ticket().await;
    again.abort();
    again.await.unwrap_err();
    assert!(is_void(before_closing).await && relay.canvases().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn an_unconfirmed_write_has_an_unknown_outcome_and_is_not_repeated() {
    let (relay, tab) = canvas(two_encoders());
    let first = relay.preview("tab", &pair()).await.unwrap().ticket;
    let second = relay.preview("tab", &pair()).await.unwrap().ticket;
    tab.lock().unwrap().ignores = "survey";
    assert_eq!(relay.apply("tab", &first).await.unwrap_err(), Error::Silent);
    assert_eq!(relay.canvases().await[0].problem, Some(Error::Silent.to_string()));

    tab.lock().unwrap().ignores = "write";
    assert_eq!(relay.apply("tab", &second).await.unwrap_err(), Error::OutcomeUnknown);
    assert_eq!(relay.apply("tab", &second).await.unwrap_err(), Error::TicketVoid);
    assert_eq!(tab.lock().unwrap().asked.len(), 1);
}

#[test]
fn only_so_many_tabs_connect() {
    let relay = Relay::default();
    let mut links = Vec::from_iter((0..32).map(|id| relay.connect(&id.to_string()).unwrap()));
    assert!(matches!(relay.connect("more"), Err(Error::OverLimit(_))));
    links.pop();
    assert!(relay.connect("more").is_ok());
}

async fn socket(server: &TestServer, origin: &str) -> tungstenite::Result<WebSocketStream<TcpStream>> {
    let address = server.origin.trim_start_matches("http://");
    let mut request = format!("ws://{address}/api/v1/canvases/socket?tab=tab").into_client_request()?;
    request.headers_mut().insert("origin", origin.parse().unwrap());
    Ok(client_async(request, TcpStream::connect(address).await?).await?.0)
}

#[tokio::test]
async fn a_page_of_another_origin_cannot_be_a_canvas() {
    let server = TestServer::with_fox().await;
    let refusal = socket(&server, "http://localhost:1").await.unwrap_err();
    assert!(matches!(&refusal, tungstenite::Error::Http(response) if response.status() == 403), "{refusal}");
    server.refused(server.get("/api/v1/canvases/socket?tab=tab").await, 400, "invalid-request").await;
    assert_eq!(server.json("/api/v1/canvases").await["total"], 0);
}

#[tokio::test]
async fn a_script_sends_and_opens_over_http_until_the_server_stops() {
    let mut server = TestServer::with_fox().await;
    let (tab, mut socket) = (tab(two_encoders()), socket(&server, &server.origin).await.unwrap());
    let answering = tab.clone();
    let last_message = tokio::spawn(async move {
        loop {
            match socket.next().await.unwrap().unwrap() {
                Message::Text(message) => {
                    let answer = answering.lock().unwrap().answer(&message).unwrap();
                    socket.send(answer.into()).await.unwrap();
                }
                Message::Ping(_) => {}
                other => break other,
            }
        }
    });
    let post = async |action: &str, body: Value| server.post(&format!("/api/v1/canvases/{action}"), &body, &[]).await;

    let listed = &server.json("/api/v1/canvases").await["items"][0];
    assert_eq!((text(&listed["workflow"]), text(&listed["destinations"][2]["label"])), ("Foxes", "KSampler #9"));
    let mut wish = json!({"destination": "3/text+2/text", "positive": "a red fox", "negative": null});
    let message = server.refused(post("tab/preview", wish.clone()).await, 400, "invalid-request").await;
    assert!(message.contains("an unknown text cannot be sent"), "{message}");
    wish["negative"] = json!("");
    server.refused(post("other/preview", wish.clone()).await, 404, "not-found").await;

    let preview: Value = post("tab/preview", wish).await.json().await.unwrap();
    let ticket = json!({"ticket": preview["ticket"]});
    let applied: Value = post("tab/apply", ticket.clone()).await.json().await.unwrap();
    assert_eq!(applied["items"][1], json!({"role": "negative", "node": "2", "field": "text", "value": ""}));
    server.refused(post("tab/apply", ticket).await, 409, "ticket-void").await;

    let image = server.item("fox.png").await["id"].clone();
    assert_eq!(post("tab/open", json!({"image": image})).await.status(), 204);
    let opened = tab.lock().unwrap().asked.pop().unwrap();
    assert_eq!((text(&opened["type"]), &opened["image"], text(&opened["name"])), ("open", &image, "fox"));

    server.stop().await;
    assert!(last_message.await.unwrap().is_close());
}
