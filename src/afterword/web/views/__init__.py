"""One module for each part of the page. A view is a function from a visit to a response."""
