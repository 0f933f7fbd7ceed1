"""An FAQ that answers, asks back or says no. It is an application of letdgl, which offers it as `Faq`."""
