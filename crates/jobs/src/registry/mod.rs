//! Long work, admitted, followed and remembered.
