//! Reading and writing facts: our folders, Doop's folders and the textbook notation.

mod analyses;
mod defaults;
mod docs;
mod doop;
mod doop_files;
mod flow;
mod notation;
mod reading;
mod samples;
mod selective;
mod support;
mod warnings;
mod writing;
