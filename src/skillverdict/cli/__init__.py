"""Arguments and Action inputs. The only place that prints errors and exits."""
