//! Where an endpoint is.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ureq::http::Uri;

/// The base of the API, such as `http://127.0.0.1:8080/v1`. It holds no secret, so it can be shown.
#[derive(Clone, Debug)]
pub struct Address(Uri);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAddress {
    #[error("it is not an http or https URL, such as http://127.0.0.1:8080/v1")]
    NotHttp,
    #[error("it has a password, query or fragment; a key belongs in {}", super::Key::VARIABLE)]
    MayHoldSecret,
}

impl FromStr for Address {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        if text.contains(['@', '?', '#']) {
            return Err(BadAddress::MayHoldSecret);
        }
        let uri: Uri = text.parse().map_err(|_| BadAddress::NotHttp)?;
        let host = uri.host().filter(|host| !host.is_empty()).ok_or(BadAddress::NotHttp)?;
        // A port that does not parse would be taken for the default one.
        let has_port = uri.authority().is_some_and(|authority| authority.as_str() != host);
        let is_http = matches!(uri.scheme_str(), Some("http" | "https"));
        match is_http && has_port == uri.port().is_some() {
            true => Ok(Self(uri)),
            false => Err(BadAddress::NotHttp),
        }
    }
}

impl Address {
    pub fn is_this_machine(&self) -> bool {
        let host = self.0.host().unwrap_or_default().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }

    pub fn is_encrypted(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    /// People paste the bare host, the base, or the whole route.
    pub(super) fn route(&self, route: &str) -> String {
        match self.0.path().trim_end_matches('/') {
            "" => format!("{self}/v1/{route}"),
            path if path.ends_with(&format!("/{route}")) => self.to_string(),
            _ => format!("{self}/{route}"),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.0.to_string().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_the_base_and_the_route_lead_to_one_place() {
        for path in ["", "/", "/v1", "/v1/", "/v1/embeddings"] {
            let address: Address = format!("http://127.0.0.1:1{path}").parse().unwrap();
            assert_eq!(address.route("embeddings"), "http://127.0.0.1:1/v1/embeddings");
        }
    }

    #[test]
    fn only_plain_http_addresses_are_taken() {
        let fault = |text: &str| text.parse::<Address>().unwrap_err();
        for text in ["", "localhost:80", "file:///a", "http://", "http://localhost:99999"] {
            assert_eq!(fault(text), BadAddress::NotHttp, "{text}");
        }
        for text in ["http://me:word@localhost", "http://localhost/?key=1"] {
            assert_eq!(fault(text), BadAddress::MayHoldSecret, "{text}");
        }
    }
}
