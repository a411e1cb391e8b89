//! Small pictures for the gallery.
