//! Reads the host and the repository out of a remote's address.

#[derive(Debug, PartialEq)]
pub struct Address {
    pub host: String,
    /// `owner/name`
    pub path: String,
}

impl Address {
    /// Reads `https://host/owner/name`, `git@host:owner/name` and their kin, without credentials.
    pub fn parse(url: &str) -> Option<Self> {
        let (scheme, (authority, path)) = match url.split_once("://") {
            Some((scheme, rest)) => (scheme, rest.split_once('/')?),
            None => ("ssh", url.split_once(':')?),
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        // An alias from the SSH configuration, such as `github-work`, is no host on the web.
        let is_alias = scheme == "ssh" && (!host.contains('.') || host.contains("github.com"));
        let host = if is_alias { "github.com" } else { host };
        let path = path.trim_matches('/').trim_end_matches(".git");
        (!host.is_empty() && path.split('/').count() == 2)
            .then(|| Self { host: host.to_owned(), path: path.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_of_remotes() {
        for (url, expected) in [
            ("https://github.com/ann/shop.git", Some("github.com")),
            ("https://ann:secret@git.corp.test/ann/shop/", Some("git.corp.test")),
            ("git@github.com:ann/shop.git", Some("github.com")),
            ("github-work:ann/shop", Some("github.com")),
            ("ssh://git@git.corp.test:22/ann/shop.git", Some("git.corp.test")),
            ("/srv/shop.git", None),
            ("file:///srv/shop.git", None),
        ] {
            let expected =
                expected.map(|host| Address { host: host.into(), path: "ann/shop".into() });
            assert_eq!(Address::parse(url), expected, "{url}");
        }
    }
}
