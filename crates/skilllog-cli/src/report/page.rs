//! Renders the report as one page that has no script and may load nothing.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use skill_curator::State;
use skilllog_core::effect::{Mark, Outcome, Rate};
use skilllog_core::fact::Severity;

use super::chart::{self, Chart, Pin};
use super::figures::{Count, Share};
use super::lessons::OPEN_LESSONS;
use super::skills::RANKED;
use super::{Report, Timeline};

const STYLE: &str = include_str!("../../templates/report/style.css");
/// Further proposals, and further rows of other lists, are folded away.
const OPEN_PROPOSALS: usize = 3;
const OPEN_ROWS: usize = 5;

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page<'a> {
    report: &'a Report,
    /// The content security policy allows this one style sheet, by its hash.
    style_hash: String,
}

impl Report {
    pub fn to_html(&self) -> askama::Result<String> {
        Page { report: self, style_hash: BASE64_STANDARD.encode(Sha256::digest(STYLE)) }.render()
    }

    fn no_job_has_run(&self) -> bool {
        self.jobs.iter().all(|it| it.last.is_none())
    }

    /// The one thing that the page has to say.
    fn headline(&self) -> String {
        let (rate, lessons) = (self.totals.rate, &self.lessons);
        let verb = if lessons.working == 1 { "is" } else { "are" };
        if lessons.working > 0 {
            let total = lessons.listed.total.of("lesson");
            format!("{} of {total} {verb} working", lessons.working.grouped())
        } else if rate.corrected > 0 {
            format!("{} of skill runs needed a correction", rate.part().percent())
        } else if self.evidence.total > 0 {
            format!("{} in the log", self.evidence.total.of("entry"))
        } else if rate.runs > 0 {
            format!("{}, and no correction found", rate.runs.of("skill run"))
        } else {
            "No skill has run yet".to_owned()
        }
    }
}

impl Timeline {
    fn corrections_chart(&self) -> Chart {
        let series = [("correction", &*self.corrections), ("hand edit", &*self.hand_edits)];
        Chart::new(&self.calendar, &series, 4)
    }

    fn runs_chart(&self) -> Chart {
        Chart::new(&self.calendar, &[("run", &self.runs)], 2)
    }

    fn pins(&self, report: &Report) -> Vec<Pin> {
        chart::pins(&self.calendar, &report.lessons.moments)
    }
}

/// A rate as places on a bar.
trait Drawn {
    fn part(&self) -> Share;
    fn low(&self) -> Share;
    fn high(&self) -> Share;
    fn range(&self) -> String;
}

impl Drawn for Rate {
    fn part(&self) -> Share {
        Share(self.share())
    }

    fn low(&self) -> Share {
        Share(self.interval()[0])
    }

    fn high(&self) -> Share {
        Share(self.interval()[1])
    }

    fn range(&self) -> String {
        format!("{:.0}–{:.0}%", self.low().0 * 100.0, self.high().0 * 100.0)
    }
}
