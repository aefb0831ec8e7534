"""The recurrent models of Sordoni et al. (2015): one decoder, and a context encoder for each."""
