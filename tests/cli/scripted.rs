//! A local server that plays a language model from a script, and the client's dealings with it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use refute_prover::endpoint::{Chat, Embedder, Key, Settings, Spent, Trouble};
use serde_json::{Value, json};

/// In the place of a status: close the connection without a word.
pub const HANG_UP: u16 = 0;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(each, _)| each == name).map(|(_, value)| value.as_str())
    }

    /// The user's part of a chat request.
    pub fn prompt(&self) -> String {
        prompt_in(&self.body)
    }
}

pub struct Server {
    address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    /// `script` takes a request's path and body to a status and a body.
    pub fn new(script: impl Fn(&str, &str) -> (u16, String) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let server = Self { address, requests: Arc::default(), is_stopped: Arc::default() };
        let (requests, is_stopped) = (server.requests.clone(), server.is_stopped.clone());
        let serve = Arc::new(move |stream: TcpStream| {
            let request = read(&stream)?;
            requests.lock().unwrap().push(request.clone());
            let (status, body) = script(&request.path, &request.body);
            (status != HANG_UP).then(|| write(&stream, status, &body))
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !is_stopped.load(SeqCst)) {
                let serve = serve.clone();
                std::thread::spawn(move || serve(stream));
            }
        });
        server
    }

    /// `script` takes the user's part of a prompt to what the model says.
    pub fn chatting(script: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self::new(move |_, body| says(&script(&prompt_in(body))))
    }

    /// Gives the answers in turn, and the last from then on.
    pub fn in_turn(answers: Vec<(u16, String)>) -> Self {
        let turn = AtomicUsize::new(0);
        Self::new(move |_, _| answers[turn.fetch_add(1, SeqCst).min(answers.len() - 1)].clone())
    }

    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, SeqCst);
        // The listener looks at the flag only when a connection wakes it.
        let _ = TcpStream::connect(self.address);
    }
}

/// A chat reply, which costs 100 tokens of prompt and 10 of completion.
pub fn says(content: &str) -> (u16, String) {
    let reply = json!({
        "choices": [{"message": {"role": "assistant", "content": content}}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    });
    (200, reply.to_string())
}

fn prompt_in(body: &str) -> String {
    let request: Value = serde_json::from_str(body).unwrap();
    request["messages"][1]["content"].as_str().unwrap().to_owned()
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok);
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let mut request = Request { path, headers: lines.map_while(header).collect(), body: "".into() };
    let length = request.header("content-length").map_or(Some(0), |text| text.parse().ok())?;
    reader.take(length).read_to_string(&mut request.body).ok()?;
    Some(request)
}

fn write(mut stream: &TcpStream, status: u16, body: &str) {
    let extra = match status {
        300..400 => "location: /elsewhere\r\n",
        429 => "retry-after: 1\r\n",
        _ => "",
    };
    let head = format!("HTTP/1.1 {status} Scripted\r\n{extra}connection: close\r\n");
    // A client that has given up is no fault of the script's.
    let _ = write!(stream, "{head}content-length: {}\r\n\r\n{body}", body.len());
}

pub const KEY: &str = "made-up/key-for-tests";

fn settings(server: &Server) -> Settings {
    Settings {
        address: server.url().parse().unwrap(),
        model: Some("tiny".into()),
        key: Key::new(KEY.as_ref()).unwrap(),
        timeout: Duration::from_secs(30),
        calls: 20,
    }
}

fn later() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

fn ask(chat: &Chat) -> Result<String, Trouble> {
    chat.ask("rules", "question", later())
}

#[test]
fn a_prompt_is_shown_then_sent_with_the_key_and_counted() {
    let server = Server::chatting(|prompt| format!("{prompt}?"));
    let (requests, shown) = (server.requests.clone(), Arc::new(Mutex::new(Vec::new())));
    let seen = shown.clone();
    let chat = Chat::new(settings(&server)).before_sending(move |system, user| {
        seen.lock().unwrap().push(format!("{system} {user} {}", requests.lock().unwrap().len()));
    });
    assert_eq!(ask(&chat).unwrap(), "question?");
    assert_eq!(*shown.lock().unwrap(), ["rules question 0"]);
    assert_eq!(chat.spent(), Spent { calls: 1, prompt_tokens: 100, completion_tokens: 10 });
    let request = &server.requests()[0];
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.prompt(), "question");
    assert_eq!(request.header("authorization").unwrap(), format!("Bearer {KEY}"));
    assert!(request.body.contains(r#""model":"tiny""#));
}

#[test]
fn a_busy_or_broken_server_is_tried_again_after_a_wait() {
    let empty = |status| (status, String::new());
    let server = Server::in_turn(vec![empty(429), empty(HANG_UP), empty(503), says("at last")]);
    let (chat, start) = (Chat::new(settings(&server)), Instant::now());
    assert_eq!(ask(&chat).unwrap(), "at last");
    // The first wait is the server's own.
    assert!(start.elapsed() >= Duration::from_secs(1 + 1 + 4));
    assert_eq!(chat.spent().calls, 4);
}

#[test]
fn the_budget_holds_across_threads_and_further_tries() {
    let server = Server::in_turn(vec![says("yes")]);
    let chat = Chat::new(Settings { calls: 3, ..settings(&server) });
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| ask(&chat)))));
    assert_eq!((server.requests().len(), ask(&chat)), (3, Err(Trouble::Budget(3))));

    let server = Server::in_turn(vec![(503, r#"{"error": {"message": "loading"}}"#.into())]);
    let trouble = ask(&Chat::new(Settings { calls: 2, ..settings(&server) })).unwrap_err();
    assert_eq!(trouble.to_string(), "the endpoint answered HTTP 503: loading");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_slow_server_is_left_at_the_time_limit_or_the_deadline() {
    let server = Server::chatting(|_| {
        std::thread::sleep(Duration::from_secs(20));
        "late".into()
    });
    let timeout = Duration::from_millis(200);
    let trouble = ask(&Chat::new(Settings { timeout, ..settings(&server) })).unwrap_err();
    assert_eq!((trouble.is_final(), trouble), (false, Trouble::TimedOut(timeout)));
    let chat = Chat::new(settings(&server));
    assert_eq!(chat.ask("", "", Instant::now() + timeout), Err(Trouble::Deadline));
}

#[test]
fn a_malformed_or_huge_reply_spoils_only_its_own_call() {
    let bodies = ["<html>", "", "[]", r#"{"choices": []}"#, r#"{"choices": [{"message": {}}]}"#];
    let mut answers: Vec<_> = bodies.iter().map(|&body| (200, body.to_owned())).collect();
    answers.extend([says(&"a".repeat(2 << 20)), says("fine")]);
    let server = Server::in_turn(answers);
    let chat = Chat::new(settings(&server));
    for body in bodies {
        assert!(matches!(ask(&chat), Err(Trouble::Malformed(_))), "{body}");
    }
    assert_eq!(ask(&chat), Err(Trouble::TooLong(1 << 20)));
    assert_eq!(ask(&chat).unwrap(), "fine");
}

#[test]
fn a_redirect_or_a_refusal_ends_the_calls() {
    for (status, trouble) in [(302, Trouble::Redirected(302)), (401, Trouble::Denied(401))] {
        let server = Server::in_turn(vec![(status, String::new()), says("followed")]);
        let chat = Chat::new(settings(&server));
        assert!(trouble.is_final());
        assert_eq!([ask(&chat), ask(&chat)], [Err(trouble.clone()), Err(trouble)]);
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_key_that_the_server_echoes_is_struck_out() {
    let server = Server::in_turn(vec![
        says(KEY),
        (400, format!("{}{KEY}", "-".repeat(290))),
        (400, json!({"detail": KEY}).to_string().replace('/', "\\/")),
        (401, KEY[..12].into()),
    ]);
    let chat = Chat::new(settings(&server));
    let shown = format!("{:?} {:?}", [(); 4].map(|()| ask(&chat)), settings(&server));
    assert!(!shown.contains(&KEY[..7]), "{shown}");
    assert_eq!(shown.matches("[key]").count(), 3, "{shown}");
}

#[test]
fn embeddings_come_back_in_the_order_of_their_texts() {
    let server = Server::new(|_, body| {
        let request: Value = serde_json::from_str(body).unwrap();
        let texts = request["input"].as_array().unwrap().iter().enumerate().rev();
        let item = |(index, text): (_, &Value)| json!({"index": index, "embedding": [text.as_str().unwrap().len()]});
        (200, json!({"data": texts.map(item).collect::<Vec<_>>()}).to_string())
    });
    let texts: Vec<_> = (0..100).map(|length| "a".repeat(length)).collect();
    let lengths: Vec<_> = (0..100u8).map(|length| vec![f32::from(length)]).collect();
    assert_eq!(Embedder::new(settings(&server)).embed(&texts, later()).unwrap(), lengths);
    assert_eq!(server.requests()[1].path, "/v1/embeddings");
}

#[test]
fn embeddings_that_cannot_be_compared_are_refused() {
    for vectors in [vec![vec![1.0]], vec![vec![1.0], vec![1.0, 2.0]], vec![vec![1e300]; 2]] {
        let data: Vec<_> = vectors.iter().map(|vector| json!({"embedding": vector})).collect();
        let server = Server::in_turn(vec![(200, json!({"data": data}).to_string())]);
        let answer = Embedder::new(settings(&server)).embed(&["a".into(), "b".into()], later());
        assert!(matches!(answer, Err(Trouble::Malformed(_))), "{vectors:?}");
    }
}
