// Changes a particle's trajectory at a contact with a surface: a bounce, or a slide.
