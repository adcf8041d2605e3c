//! Questions on a terminal. Esc gives no answer, and Ctrl-C ends the command.

use anyhow::{Result, bail};
use inquire::error::InquireResult;
use inquire::{Confirm, InquireError, Select, Text};

pub fn confirm(question: &str) -> Result<bool> {
    Ok(answer(Confirm::new(question).with_default(false).prompt())?.unwrap_or(false))
}

/// The position of the chosen option.
pub fn choose(question: &str, options: Vec<&str>) -> Result<Option<usize>> {
    let select = Select::new(question, options).without_filtering().without_help_message();
    Ok(answer(select.raw_prompt())?.map(|it| it.index))
}

pub fn edit(label: &str, text: &str) -> Result<Option<String>> {
    answer(Text::new(label).with_initial_value(text).prompt())
}

fn answer<T>(result: InquireResult<T>) -> Result<Option<T>> {
    match result {
        Err(InquireError::OperationCanceled) => Ok(None),
        Err(InquireError::OperationInterrupted) => bail!("interrupted; nothing was changed"),
        result => Ok(Some(result?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn esc_declines_and_ctrl_c_ends_the_command() {
        assert_eq!(answer::<u8>(Err(InquireError::OperationCanceled)).unwrap(), None);
        let error = answer::<u8>(Err(InquireError::OperationInterrupted)).unwrap_err();
        assert_eq!(error.to_string(), "interrupted; nothing was changed");
    }
}
