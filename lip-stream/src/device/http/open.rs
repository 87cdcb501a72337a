//! The first request for a file, which settles its size, its version and how it is to be read.

use super::{
    HttpDevice,
    client::Client,
    download::Obstacle,
    reply::Reply,
    retry::{Failure, retry},
    url::Url,
};
use crate::device::{Device, available};
use lip::Error;
use std::{
    mem,
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

impl HttpDevice {
    pub(super) fn connect(client: &Arc<Client>, url: Url) -> Result<Self, Error> {
        let mut may_wait = !client.options.immutable;
        let device = retry(&client.options, || {
            let ask = || client.get(&url, Some(0..Self::HEAD_SIZE as u64));
            let mut reply = ask()?;
            let has_more = reply.part.as_ref().is_some_and(|part| Some(part.end) < reply.size);
            if has_more && reply.is_fresh() && mem::take(&mut may_wait) {
                thread::sleep(Duration::from_secs(1));
                reply = ask()?;
            }
            Self::from_first_reply(client, &url, reply)
        });
        device.map_err(|error| Error::from(error).in_file(url))
    }

    fn from_first_reply(
        client: &Arc<Client>,
        url: &Url,
        mut reply: Reply,
    ) -> Result<Self, Failure> {
        let options = &client.options;
        let mut device = Self {
            client: client.clone(),
            url: url.clone(),
            redirected: Mutex::new(reply.url.clone()),
            size: reply.size.unwrap_or(0),
            validator: reply.validator().filter(|_| !options.immutable),
            head: Vec::new(),
            copy: Mutex::default(),
        };
        let part = reply.part_from(0)?;
        let head_size = available(part.unwrap_or(device.size), 0, Self::HEAD_SIZE);
        let obstacle = match part {
            _ if reply.size == Some(head_size as u64) => None,
            None => Some(Obstacle::IgnoresRange),
            Some(_) if device.validator.is_none() && !options.immutable => {
                Some(Obstacle::NoValidator)
            }
            Some(_) => None,
        };
        if let Some(obstacle) = obstacle {
            drop(reply);
            obstacle.check_size(device.size, options.max_download)?;
            let copy = obstacle.download(client.get(url, None)?, options.max_download)?;
            device.size = copy.size();
            device.copy = Mutex::new(Some(Arc::new(copy)));
        } else {
            device.head = vec![0; head_size];
            reply.fill(&mut device.head, &mut 0)?;
        }
        Ok(device)
    }
}
