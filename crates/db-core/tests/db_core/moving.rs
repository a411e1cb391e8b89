use promptarium_db_core::*;

use crate::backups::fox_and_owl;

#[tokio::test]
async fn a_second_move_is_busy_and_its_end_takes_nothing_from_the_library_that_has_arrived() {
    let (library, elsewhere) = (fox_and_owl().await, tempfile::tempdir().unwrap());
    let (from, to) = (library.folder(), elsewhere.path().join("new"));
    let [mut first, mut second] = [(); 2].map(|()| Move::plan(from, &to).unwrap());
    first.copy_files(&mut || Ok(())).unwrap();
    let refusal = second.copy_files(&mut || Ok(()));

    let id = library.create_job("{}").await.unwrap();
    let job = EndedJob { job: StoredJob { id, summary: "{}".into() }, report: b"{}".into() };
    library.close().await;
    first.commit(ClosedLibrary::lock(from).await.unwrap(), &job).await.unwrap();
    drop(second);

    assert_eq!(Library::open(from).await.unwrap().counts().await.unwrap().images, 2);
    assert!(matches!(refusal, Err(Error::Busy)), "{refusal:?}");
}
